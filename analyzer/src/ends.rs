//! What two versions of a text have in common at either end.

/// Whole blocks are compared first, which is many times faster than bytes.
const BLOCK: usize = 128;

/// The lengths of the common start and, in what is left, of the common end.
pub(crate) fn common_ends(a: &str, b: &str) -> (usize, usize) {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let blocks = BLOCK * a.chunks_exact(BLOCK).zip(b.chunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    let start = blocks + a[blocks..].iter().zip(&b[blocks..]).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[start..], &b[start..]);
    let blocks = BLOCK * a.rchunks_exact(BLOCK).zip(b.rchunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[..a.len() - blocks], &b[..b.len() - blocks]);
    (start, blocks + a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count())
}
