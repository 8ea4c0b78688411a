//! Image files of every format, whole and damaged.

use brittle_pixels::{DecodeError, MAX_BYTES, Noise, Picture, decode};

use crate::{errors, file};

const FILES: [&str; 13] = [
    "plain.jpg",
    "progressive.jpg",
    "turned.jpg",
    "cmyk.jpg",
    "grey.jpg",
    "grey.png",
    "deep.png",
    "transparent.png",
    "turned.png",
    "plain.webp",
    "plain.gif",
    "plain.bmp",
    "plain.tiff",
];

#[test]
fn files_are_upright_rgb_over_white_as_in_pillow() {
    let pictures = FILES.map(|name| decode(&file(name)).unwrap());
    for (name, (mean, greatest)) in FILES.iter().zip(errors("decoded", pictures)) {
        assert!(
            if name.ends_with("jpg") { mean < 0.5 && greatest <= 3 } else { greatest == 0 },
            "{name}: {mean}, {greatest}"
        );
    }
}

#[test]
fn a_file_that_is_cut_short_is_damaged() {
    for (name, bytes) in FILES.map(|name| (name, file(name))) {
        for length in [20, bytes.len() / 2, bytes.len() - 30] {
            // The end of this TIFF file describes the pixels, so it may be refused for what it lacks.
            let reason = decode(&bytes[..length]).map(|_| ()).unwrap_err();
            assert!(reason == DecodeError::Damaged || name == "plain.tiff", "{name} at {length}: {reason}");
        }
    }
}

#[test]
fn the_end_of_a_thumbnail_is_not_the_end_of_a_jpeg_and_a_trailer_does_no_harm() {
    let plain = file("plain.jpg");
    let length = (plain.len() as u16 + 2).to_be_bytes();
    let nested = [&plain[..2], &[0xff, 0xef], &length, &plain, &plain[2..]].concat();
    assert_eq!(decode(&[&nested[..], b"a video"].concat()).unwrap(), decode(&plain).unwrap());
    assert_eq!(decode(&nested[..nested.len() - 30]), Err(DecodeError::Damaged));
}

#[test]
fn each_refusal_says_why() {
    let mut huge_jpeg = file("plain.jpg");
    let frame = huge_jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap();
    huge_jpeg[frame + 5..frame + 9].fill(0x70);
    for (bytes, reason) in [
        (Vec::new(), "it is empty"),
        (vec![0; MAX_BYTES as usize + 1], "limit of 50 MB"),
        (file("huge.png"), "limit of 64 megapixels"),
        (huge_jpeg, "limit of 64 megapixels"),
        (Picture::from_fn(101, 1, |_, _| [0; 3]).png(), "100 times as long"),
        (b"\0\0\0\x18ftypheic\0\0\0\0".to_vec(), "a HEIC image, which Brittle cannot read; save it as JPEG"),
        (b"\0\0\0\x1cftypavif\0\0\0\0".to_vec(), "an AVIF image"),
        (b"<html>Not found</html>".to_vec(), "not a JPEG"),
    ] {
        let message = decode(&bytes).unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}

#[test]
fn changed_bytes_give_a_whole_picture_or_a_reason() {
    let mut noise = Noise::new(0, "damage", "");
    for original in FILES.map(file) {
        for _ in 0..200 {
            let mut bytes = original.clone();
            (0..3).for_each(|_| bytes[noise.below(original.len())] = noise.bits() as u8);
            if let Ok(picture) = decode(&bytes) {
                assert!(!picture.rgb.is_empty() && picture.rgb.len() == 3 * picture.width * picture.height);
            }
        }
    }
}
