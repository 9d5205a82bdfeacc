//! Where a compressed stream or an archive may begin in base64 or in hex.

use std::sync::LazyLock;

use super::sieve::Literals;

/// Gzip, zstd, zip, xz, gzip in base64 twice, and zlib's four levels. The third digit has two bits of
/// the byte after zlib's two.
const IN_BASE64: &str =
    "H4sI,KLUv,UEsD,/Td6,SDRz,eAE,eAF,eAG,eAH,eF4,eF5,eF6,eF7,eJw,eJx,eJy,eJz,eNo,eNp,eNq,eNr";
const IN_HEX: &str = "1f8b,1F8B,28b5,28B5,7801,785e,785E,789c,789C,78da,78DA,\
    1f 8b,1F 8B,28 b5,28 B5,78 01,78 9c,78 9C,78 da,78 DA,1f:8b,1F:8B,28:b5,78:9c,78:9C,78:da";

/// In order.
pub fn find(bytes: &[u8]) -> Vec<usize> {
    // One search for both lists is several times slower than two.
    static LISTS: LazyLock<Vec<Literals>> = LazyLock::new(|| {
        let literals =
            |list: &str| Literals::new(list.split(',').map(|text| (text.into(), 0)).collect());
        [IN_BASE64, IN_HEX].into_iter().flat_map(literals).collect()
    });
    let mut places = Vec::new();
    LISTS.iter().for_each(|list| list.scan(bytes, &mut |_, at| places.push(at)));
    places.sort_unstable();
    places
}
