#[test]
fn scratch() {
    let Ok(path) = std::env::var("MAPS") else { return };
    let mut out = String::new();
    for line in std::fs::read_to_string(&path).unwrap().lines() {
        let start = std::time::Instant::now();
        let text =
            super::simplify_text(line, Default::default()).map_or_else(|e| e.message, |s| s.text);
        out += &format!("{text}\t{}\n", start.elapsed().as_micros());
    }
    std::fs::write(path + ".out", out).unwrap();
}
