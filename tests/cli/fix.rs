use crate::folder::Folder;
use crate::support::{LLVM, MLIR};
use crate::{DECIDED, FLAT, NESTED};

#[test]
fn printing_leaves_the_file_alone() {
    let folder = Folder::with(&[("a.mlir", NESTED)]);
    assert_eq!((folder.run("fix a.mlir").out, folder.read("a.mlir")), (FLAT.into(), NESTED.into()));
}

#[test]
fn a_diff_shows_what_would_change() {
    let folder = Folder::with(&[("a.mlir", NESTED), ("b.mlir", FLAT)]);
    let ran = folder.run("fix --diff .");
    assert_eq!(ran.out, format!("--- a.mlir\n+++ a.mlir\n@@ -1 +1 @@\n-{NESTED}+{FLAT}"));
    assert_eq!((ran.status, folder.run("fix --diff b.mlir").status), (1, 0));
    assert_eq!(folder.read("a.mlir"), NESTED);
}

#[test]
fn a_broken_function_stays_and_the_rest_is_fixed() {
    let broken = DECIDED.replace("@f", "@g").replace("  ret", "  %half = add i32 %x,\n  ret");
    let fixed = LLVM.fix(&format!("{broken}{DECIDED}"));
    assert_eq!(fixed, format!("{broken}{}", LLVM.fix(DECIDED)));
    assert!(fixed.contains("ret i1 true"));
}

#[test]
fn a_code_that_is_off_is_not_fixed() {
    let folder = Folder::with(&[("a.mlir", NESTED)]);
    assert_eq!(folder.run("fix --severity map-simplifies=off a.mlir").out, NESTED);
    assert_eq!(MLIR.fix(NESTED), FLAT);
}

#[cfg(unix)]
mod in_place {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;
    use crate::folder::Ran;
    use crate::support::BINARY;

    #[test]
    fn the_mode_and_a_link_are_kept() {
        let folder = Folder::with(&[("real/a.mlir", NESTED)]);
        fs::set_permissions(folder.path("real/a.mlir"), Permissions::from_mode(0o750)).unwrap();
        symlink("real/a.mlir", folder.path("link.mlir")).unwrap();
        assert_eq!(folder.run("fix --write link.mlir real").status, 0);
        assert_eq!(folder.read("real/a.mlir"), FLAT);
        assert!(folder.path("link.mlir").is_symlink());
        assert_eq!(
            folder.path("real/a.mlir").metadata().unwrap().permissions().mode() & 0o777,
            0o750
        );
    }

    #[test]
    fn a_write_that_fails_midway_leaves_the_file_whole() {
        let text = format!("{NESTED}{}", "// filler\n".repeat(1000));
        let folder = Folder::with(&[("a.mlir", &text)]);
        // A limit on file size fails a write as a full disk does.
        let script = "trap '' XFSZ; ulimit -f 2; exec \"$0\" fix --write a.mlir";
        let ran = Ran::from(folder.command("sh").args(["-c", script, BINARY]));
        assert_eq!((ran.status, ran.errors.lines().count()), (2, 1), "{}", ran.errors);
        assert_eq!(folder.read("a.mlir"), text);
        assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1);
    }
}
