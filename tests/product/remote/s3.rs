//! These tests read corpora from a server of S3 on loopback. `.ci/run` starts one, and runs them.

use std::process::Command;

use crate::support::{FEW, SAMPLE, Sandbox};

/// Copies a folder of the sandbox into a new bucket, and deletes it from the disk. The sandbox's commands get the server's
/// keys. Returns the folder's URL.
pub fn move_to_s3(sandbox: &mut Sandbox, folder: &str) -> String {
    let [endpoint, key, secret] = ["PLYSCAN_TEST_S3", "MINIO_ROOT_USER", "MINIO_ROOT_PASSWORD"]
        .map(|name| std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set")));
    assert!(endpoint.starts_with("http://127.0.0.1:"));
    let bucket = format!("test-{:x}", rand::random::<u64>());
    let put = |name: &str, flags: &[&str]| {
        let mut curl = Command::new("curl");
        curl.args(["--fail", "--silent", "--show-error", "--noproxy", "*", "--request", "PUT"]);
        curl.args(["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", &format!("{key}:{secret}")]);
        curl.args(["--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]).args(flags);
        assert!(curl.arg(format!("{endpoint}/{bucket}/{name}")).status().unwrap().success(), "{name}");
    };
    put("", &[]);
    for file in sandbox.files(folder) {
        put(&file.replace(' ', "%20"), &["--upload-file", sandbox.path(&file).to_str().unwrap()]);
    }
    std::fs::remove_dir_all(sandbox.path(folder)).unwrap();
    sandbox.set_variable("AWS_ENDPOINT_URL", &endpoint);
    sandbox.set_variable("AWS_ACCESS_KEY_ID", &key);
    sandbox.set_variable("AWS_SECRET_ACCESS_KEY", &secret);
    format!("s3://{bucket}/{folder}")
}

#[cfg(feature = "sql")]
#[test]
#[ignore = "it needs the server of S3 that .ci/run starts"]
fn a_folder_or_a_pattern_on_s3_is_a_union() {
    let mut sandbox = Sandbox::new();
    for (games, name) in [(FEW, "2024/my games"), (SAMPLE, "2025/a"), (FEW, "2025/b"), (FEW, "lost/a")] {
        sandbox.ok(&["compile", games, "-o", &format!("years/{name}"), "--lean"]);
    }
    std::fs::remove_file(sandbox.path("years/lost/a/plyscan.json")).unwrap();
    sandbox.write("years/2025/dumps/few.pgn", std::fs::read(FEW).unwrap());
    let sql =
        "SELECT corpus, count(*), sum(game_id), max(white) FROM search('in_check') GROUP BY 1 ORDER BY 1";
    let names = ["/2025", "/2025/", "/20??/*", "/2*/a"];
    let on_disk = names.map(|name| sandbox.rows(&format!("years{name}"), sql));
    let years = move_to_s3(&mut sandbox, "years");
    assert_eq!(names.map(|name| sandbox.rows(&format!("{years}{name}"), sql)), on_disk);

    sandbox.ok(&["verify", &format!("{years}/2025")]);
    sandbox.ok(&["join", &format!("{years}/2025/*"), "-o", "copy"]);
    sandbox.ok(&["compile", &format!("{years}/*/dumps/*.pgn"), "-o", "few"]);
    assert_eq!(sandbox.games("copy"), 260 + sandbox.games("few"));
    sandbox.fails(&["info", &format!("{years}/lost")], "lost/a: is part of a corpus");
    sandbox.fails(&["info", &format!("{years}/1999")], "1999: no corpus is at this URL");
    sandbox.fails(&["info", "s3://no-such-bucket/games"], "no such bucket");
    sandbox.fails(&["info", &format!("{years}/1*")], "no corpus has such a name");
    sandbox.fails(&["compile", &years, "-o", "new"], "give a pattern");
    sandbox.set_variable("AWS_SECRET_ACCESS_KEY", "wrong");
    sandbox.fails(&["info", &format!("{years}/2025/a")], "S3 denies access");
}
