//! What must hold on systems and processors other than the developer's.

use plyscan_engine::cpu::VectorLevel;

use crate::support::{BINARY, FEW, SAMPLE, Sandbox};

#[test]
fn the_environment_caps_the_vector_level() {
    let sandbox = Sandbox::with_corpus(SAMPLE);
    let explain = |cap: &str| {
        let arguments = ["search", "c", "Count(hanging_piece) > 60", "--explain", "--format", "csv"];
        let output = sandbox.program(BINARY, &arguments).env("PLYSCAN_SIMD", cap).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let matched = |stages: &str| stages.lines().nth(4).unwrap().split(',').nth(1).unwrap().to_owned();
    let levels = VectorLevel::available();
    let widest = explain("AVX512");
    assert!(widest.contains(&format!("operations on {}", levels[0].name())), "{widest}");
    for level in &levels {
        let stages = explain(level.name());
        assert!(stages.contains(&format!("operations on {}", level.name())), "{stages}");
        assert_eq!(matched(&stages), matched(&widest));
    }
    // A cap that the kernels are not compiled for gives the next level below it, or else the narrowest.
    let narrowest = format!("operations on {}", levels.last().unwrap().name());
    for cap in ["sse4.2", "neon", "scalar"] {
        assert!(explain(cap).contains(&narrowest), "{cap}");
    }
    assert!(explain("mmx").contains("PLYSCAN_SIMD is \"mmx\"; set it to one of scalar, neon"));
}

#[cfg(unix)]
#[test]
fn the_deepest_query_runs_on_a_small_main_stack() {
    let sandbox = Sandbox::with_corpus(FEW);
    let query = format!("{}queens_off{}", "Once(gm or not gm and ".repeat(40), ")".repeat(40));
    let script = "ulimit -s 256; exec \"$0\" search c \"$1\" --count";
    let output = sandbox.program("sh", &["-c", script, BINARY, &query]).output().unwrap();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        sandbox.ok(&["search", "c", "queens_off", "--count"])
    );
}

#[cfg(not(feature = "sql"))]
#[test]
fn a_build_without_sql_says_so() {
    for command in ["sql", "export"] {
        Sandbox::new().fails(&[command, FEW, "games", "-o", "out.csv"], "built without SQL");
    }
}
