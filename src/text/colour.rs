/// Past the terminal's colour codes, such as `ESC[1;31m`, that begin at `at`.
pub fn after_colour_codes(bytes: &[u8], mut at: usize) -> usize {
    while let [0x1b, b'[', rest @ ..] = &bytes[at..] {
        let length = rest.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b';')).count();
        if !matches!(rest.get(length), Some(b'm' | b'K')) {
            break;
        }
        at += length + 3;
    }
    at
}
