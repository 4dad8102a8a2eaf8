# This script writes the Scid databases of this folder from its PGN, and marks the second game as deleted:
#
#     tkscid write.tcl SCID4 games.pgn </dev/null                  with Scid 4.7
#     scid write.tcl SCID5 games.pgn chess960.pgn </dev/null       with Scid 5.0
set base [sc_base create [lindex $argv 0] games]
foreach file [lrange $argv 1 end] {
    sc_base import $base $file
}
sc_base gameflag $base 2 set D
sc_base close $base
exit
