//! This module reads a file of renames, which is a table with an old and a new name in each row.
//!
//! People type these files or save them from spreadsheets, so the heading is optional and the delimiter is detected. A
//! new name such as `#N/A` is an error, because a failed lookup would otherwise give many players the same name.

use std::collections::HashSet;
use std::path::Path;

use super::renames::usual_spelling;
use crate::Result;
use crate::table::{CsvFile, TableLayout, TableRow, is_missing, is_spreadsheet_error};

/// Reads the columns `old` and `new` of a table, or lines of two names if no heading has those.
/// A heading without rows gives no pairs, and is no error.
pub fn read_pairs(path: &Path) -> Result<Vec<(String, String)>> {
    let file = CsvFile::read(path)?;
    let mut pairs = Vec::new();
    for (line, (old, new)) in pairs_with_lines(&file)? {
        if old != new && (is_missing(&new) || is_spreadsheet_error(&new)) {
            let reason = format!(
                "{new:?} stands for a missing value, and is no name; if a player is called so, use rename CORPUS OLD NEW"
            );
            return Err(file.error_at(line, reason));
        }
        pairs.push((old, new));
    }
    add_usual_spellings(&mut pairs);
    Ok(pairs)
}

/// Adds a rename for the normalised spelling of each old name. A name that was copied from a web page or on a Mac may
/// have no-break spaces or decomposed accents. The written spelling stays, because a corpus may have exactly that.
fn add_usual_spellings(pairs: &mut Vec<(String, String)>) {
    let mut named: HashSet<String> = pairs.iter().flat_map(|(old, new)| [old.clone(), new.clone()]).collect();
    let mut added = Vec::new();
    for (old, new) in pairs.iter().filter(|(old, new)| old != new) {
        let usual = usual_spelling(old);
        if named.insert(usual.clone()) {
            added.push((usual, new.clone()));
        }
    }
    pairs.extend(added);
}

/// Returns each pair of an old and a new name, with its line number.
fn pairs_with_lines(file: &CsvFile<'_>) -> Result<Vec<(u64, (String, String))>> {
    let mut pairs = Vec::new();
    let Some(((old, new), layout)) = TableLayout::with_heading(file.text(), columns) else {
        for row in file.rows_without_comments(&TableLayout::without_heading(file.text())) {
            let row = row?;
            pairs.push((row.line, two_names(file, &row)?));
        }
        return if pairs.is_empty() { Err(file.error("it holds no pair of names")) } else { Ok(pairs) };
    };

    // A file with a heading may have been added to the end of one without.
    for row in file.rows_without_comments(&layout.clone().starting_at(file.text(), 0, Vec::new())) {
        let row = row?;
        if columns(&filled_cells(&row)).is_some() {
            break;
        }
        pairs.extend(two_names(file, &row).ok().map(|pair| (row.line, pair)));
    }

    // People align two columns with several tabs.
    let is_two_columns = layout.names.iter().filter(|name| !name.is_empty()).count() == 2;
    let layout = if is_two_columns { layout.without_names() } else { layout };
    for row in file.rows_without_comments(&layout) {
        let row = row?;
        let pair = if is_two_columns {
            let (first, second) = two_names(file, &row)?;
            if old < new { (first, second) } else { (second, first) }
        } else {
            (row.cells.text(old).into_owned(), row.cells.text(new).into_owned())
        };
        if pair.0.is_empty() || pair.1.is_empty() {
            return Err(file.error_at(row.line, "the row lacks its old or its new name"));
        }
        if columns(&[pair.0.clone(), pair.1.clone()]).is_none() {
            pairs.push((row.line, pair));
        }
    }
    Ok(pairs)
}

/// Returns the indexes of the columns `old` and `new` in a heading, or `None` if it lacks either.
fn columns(names: &[String]) -> Option<(usize, usize)> {
    let index = |wanted: &str| {
        let is_wanted = |name: &String| {
            let name = name.to_lowercase();
            name.strip_prefix(wanted).is_some_and(|rest| matches!(rest, "" | " name" | "_name"))
        };
        names.iter().position(is_wanted)
    };
    Some((index("old")?, index("new")?))
}

fn filled_cells(row: &TableRow) -> Vec<String> {
    row.cells.texts().filter(|cell| !cell.is_empty()).map(String::from).collect()
}

/// Returns the two cells of a row that are not empty. Fails if it has another number, or a second kind of delimiter.
fn two_names(file: &CsvFile<'_>, row: &TableRow) -> Result<(String, String)> {
    let cells = &row.cells;
    let has_bare = |sign: char| {
        (0..cells.len()).any(|column| !cells.is_quoted(column) && cells.text(column).contains(sign))
    };
    let has_other_delimiter = has_bare('\t') || (has_bare(';') && !row.text.contains(&b'\t'));
    match <[String; 2]>::try_from(filled_cells(row)) {
        Ok(_) if has_other_delimiter => {
            Err(file.error_at(row.line, "the lines do not all have the same sign between their names"))
        }
        Ok(pair) if pair.iter().any(|name| name == "old" || name == "new") && columns(&pair).is_none() => {
            Err(file.error_at(row.line, "the heading needs both columns, old and new"))
        }
        Ok([old, new]) => Ok((old, new)),
        Err(cells) => {
            let reason = format!(
                "a line needs 2 names, the old and the new, and this has {}; \
                 put a tab between them, or quotes around a name with a comma",
                cells.len()
            );
            Err(file.error_at(row.line, reason))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<String>> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), text).unwrap();
        Ok(read_pairs(file.path())?.iter().map(|(old, new)| format!("{old}>{new}")).collect())
    }

    #[test]
    fn a_missing_value_is_no_new_name() {
        for text in
            ["old,new\nTal,#N/A\n", "A,B\nTal,NA\n", "new,old\n#REF!,Tal\n", "old,new,n\nTal,#SPILL!,1\n"]
        {
            let error = read(text).unwrap_err().to_string();
            assert!(error.contains(":2: ") && error.contains("missing value"), "{error}");
        }
    }

    #[test]
    fn an_old_name_is_also_sought_in_its_usual_spelling() {
        assert_eq!(read("Re\u{301}ti\u{a0}R;X").unwrap(), ["Re\u{301}ti\u{a0}R>X", "Réti R>X"]);
        assert_eq!(read("Re\u{301}ti;Réti").unwrap(), ["Re\u{301}ti>Réti"]);
        assert_eq!(read("'-Tal-;Tal").unwrap(), ["-Tal->Tal"]);
    }
}
