use crate::folder::Folder;
use crate::{FLAT, NESTED};

fn refuses(folder: &Folder, words: &str, cause: &str) {
    let ran = folder.run(words);
    assert_eq!((ran.status, ran.out.as_str(), ran.errors.lines().count()), (2, "", 1), "{words}");
    assert!(ran.errors.contains(cause), "{words}: {}", ran.errors);
}

#[test]
fn a_file_that_cannot_be_read_gets_one_line() {
    let folder = Folder::with(&[("notes.txt", NESTED)]);
    folder.write("code.ll", b"BC\xC0\xDE\x35\x14");
    folder.write("code.bc", b"\xDE\xC0\x17\x0B\0\0");
    folder.write("byte.mlir", b"ML\xEFR\x0D");
    folder.write("latin.ll", b"\n; gr\xF6\xDFe\n");
    for (file, cause) in [
        ("missing.ll", "missing.ll: No such file"),
        ("code.ll", "LLVM bitcode"),
        ("code.bc", "LLVM bitcode"),
        ("byte.mlir", "MLIR bytecode"),
        ("latin.ll", "line 2 is not UTF-8"),
        ("notes.txt", "unknown extension"),
    ] {
        for command in ["check", "fix", "facts", "fix --write"] {
            refuses(&folder, &format!("{command} {file}"), cause);
        }
        refuses(&folder, &format!("explain {file}:1:1"), cause);
    }
}

#[test]
fn a_file_that_cannot_be_fixed_stays_and_does_not_stop_the_others() {
    let folder = Folder::with(&[("a.mlir", NESTED), ("z.mlir", NESTED)]);
    folder.write("latin.ll", b"; gr\xF6\xDFe\n");
    let mut permissions = folder.path("a.mlir").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("a.mlir"), permissions).unwrap();
    let ran = folder.run("fix --write .");
    assert_eq!(
        (ran.status, folder.read("a.mlir"), folder.read("z.mlir")),
        (2, NESTED.into(), FLAT.into())
    );
    for line in ["a.mlir: it is read-only", "latin.ll: line 1", "changed 1 of 3 files"] {
        assert!(ran.errors.contains(line), "{}", ran.errors);
    }
}

#[test]
fn a_file_past_the_size_limit_is_refused() {
    let folder = Folder::with(&[]);
    std::fs::File::create(folder.path("large.ll")).unwrap().set_len((1 << 30) + 1).unwrap();
    refuses(&folder, "check large.ll", "larger than the limit of 1024 MiB");
}

#[test]
fn wrong_arguments_name_the_cause() {
    let folder = Folder::with(&[("a.mlir", NESTED), ("b.mlir", NESTED)]);
    refuses(&folder, "check -", "needs --language");
    refuses(&folder, "fix a.mlir b.mlir", "need --write or --diff");
    refuses(&folder, "fix --write --language mlir -", "cannot be changed in place");
    refuses(&folder, "explain a.mlir:0:1", "expected FILE:LINE:COLUMN");
    refuses(&folder, "explain a.mlir:9:1", "there is no line 9");
    refuses(&folder, "check --severity nope=off a.mlir", "`nope` is no diagnostic code");
    refuses(&folder, "check --severity syntax=loud a.mlir", "`loud` is no severity");
}

#[test]
fn one_bad_file_does_not_hide_the_findings_of_the_others() {
    let ran = Folder::with(&[("a.mlir", NESTED)]).run("check missing.ll a.mlir");
    assert_eq!(ran.status, 2);
    assert!(ran.out.contains("map-simplifies") && ran.errors.contains("missing.ll"));
}

#[test]
fn a_file_cannot_drive_the_terminal() {
    let text = "define i1 @f(i8 %\"\x1b[2J\u{9b}\") {\n  %c = icmp ule i8 %\"\x1b[2J\u{9b}\", -1\n  ret i1 %c\n}\n";
    let folder = Folder::with(&[("a\x1b.ll", text)]);
    for words in ["check a\x1b.ll", "explain a\x1b.ll:2:21"] {
        let out = folder.run(words).out;
        assert!(out.contains("[2J") && !out.contains(['\x1b', '\u{9b}']), "{out:?}");
    }
}
