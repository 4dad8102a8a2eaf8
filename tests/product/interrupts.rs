//! Ctrl-C either stops a change before it is made, or waits for it. The exit status tells which.

use crate::support::{BINARY, FEW, Sandbox};

#[test]
fn the_exit_status_tells_whether_an_interrupted_change_was_made() {
    let (sandbox, mut waited) = (Sandbox::with_corpus(FEW), 0);
    for point in 1..=20 {
        let before = sandbox.games("c");
        let mut append = sandbox.program(BINARY, &["compile", FEW, "-o", "c", "--append"]);
        let output = append.env("PLYSCAN_FAULT", format!("interrupt:{point}")).output().unwrap();
        assert_eq!(output.status.success(), sandbox.games("c") > before, "at point {point}");
        if String::from_utf8_lossy(&output.stderr).contains("Ctrl-C came too late") {
            assert!(!sandbox.path("c/.plyscan-staging").exists());
            waited += 1;
        }
    }
    assert!(waited > 3, "Ctrl-C waited at only {waited} points");
    sandbox.ok(&["verify", "c"]);
}
