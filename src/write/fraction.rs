//! Float32 probabilities as text. They are most of the work in a table, and in their narrow
//! range exact 64-bit arithmetic finds the shortest digits faster than a general algorithm does.

use super::cells::SLOT_BYTES;

const MANTISSA_BITS: u32 = 23;
const POWERS_OF_FIVE: [u64; 14] = {
    let (mut powers, mut exponent) = ([1; 14], 1);
    while exponent < 14 {
        (powers[exponent], exponent) = (5 * powers[exponent - 1], exponent + 1);
    }
    powers
};

/// Writes the shortest decimal that reads back as `number` and returns its length, unless it is out
/// of range.
#[inline(always)]
pub fn format(number: f32, text: &mut [u8; SLOT_BYTES]) -> Option<usize> {
    let fraction = number.to_bits() & ((1 << MANTISSA_BITS) - 1);
    // A power of two is closer to the float below it than to the one above.
    if !(1e-5..1.0).contains(&number) || fraction == 0 {
        return None;
    }
    // The number is mantissa / 2^halvings.
    let mantissa = u64::from(fraction | 1 << MANTISSA_BITS);
    let halvings = 127 + MANTISSA_BITS - (number.to_bits() >> MANTISSA_BITS);
    // With this many decimals, neighbouring floats are 1 to 10 last places apart.
    let decimals = halvings * 1233 / 4096 + 1;
    // In units of 2^-shift last places: the gap between floats, and the number.
    let (shift, gap) = (halvings - decimals, POWERS_OF_FIVE[decimals as usize]);
    let exact = mantissa * gap;
    let nearest = (exact + (1 << (shift - 1)) - 1 + (exact >> shift & 1)) >> shift;
    // At most one multiple of ten is within half a gap, and if one is, nothing is shorter.
    let rounder = u64::from(((exact >> shift) as u32 + 5) / 10 * 10);
    let is_close = 2 * exact.abs_diff(rounder << shift) < gap;
    let digits = std::hint::select_unpredictable(is_close, rounder, nearest) as u32;

    // There are at most nine digits, and 8 to 13 decimals.
    let (last_eight, end) = (spread(digits % 100_000_000), 2 + decimals as usize);
    text[..8].fill(b'0');
    text[end - 9] = b'0' + (digits / 100_000_000) as u8;
    text[end - 8..end].copy_from_slice(&(last_eight | u64::from_le_bytes([b'0'; 8])).to_le_bytes());
    text[1] = b'.';
    Some(end - last_eight.leading_zeros() as usize / 8)
}

/// Eight decimal digits, one in each byte, with the first in the lowest.
#[inline]
fn spread(number: u32) -> u64 {
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let twos = hundreds | (fours - 100 * hundreds) << 16;
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    tens | (twos - 10 * tens) << 8
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches_the_general_algorithm(step: usize) {
        for bits in (1e-5f32.to_bits()..1f32.to_bits()).step_by(step) {
            let number = f32::from_bits(bits);
            let mut text = [0; SLOT_BYTES];
            if let Some(len) = format(number, &mut text) {
                assert_eq!(
                    str::from_utf8(&text[..len]).unwrap(),
                    zmij::Buffer::new().format(number)
                );
            } else {
                assert!(bits.trailing_zeros() >= MANTISSA_BITS);
            }
        }
    }

    #[test]
    fn a_sample_of_floats() {
        matches_the_general_algorithm(1009);
    }

    #[test]
    #[ignore = "140 million floats: run it with --release -- --ignored"]
    fn every_float_in_range() {
        matches_the_general_algorithm(1);
    }
}
