//! Files that are too large, or damaged.

use brittle_base::data::{MAX_FILE_BYTES, MAX_ITEMS};
use brittle_readers::{ReadError, read_items};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::{assert_fails, assert_refused, fixture, read, read_with, seeded};

#[test]
fn limits_on_size_and_nesting_hold() {
    assert!(matches!(read_items("file", &vec![0; MAX_FILE_BYTES as usize + 1]), Err(ReadError::TooLarge)));
    assert_refused(&"{\"\":0}\n".repeat(MAX_ITEMS + 1), "more questions than the limit");
    assert_refused(&format!("{{\"a\":{}", "[".repeat(100_000)), "recursion limit");
    assert_refused(&format!("[{{\"a\":{}{}}}]", "[".repeat(100_000), "]".repeat(100_000)), "recursion limit");
    assert_refused(&format!("Q?,{}A", "p,".repeat(27)), "2 to 26 options");
    assert_refused(&format!("Q?,{}A", "p,".repeat(3_000)), "more columns than the limit");
    assert_refused(&format!("{},p,q,A", "Q".repeat(20_001)), "longer than 20000");
    assert_refused(&"Q".repeat(4_000_001), "Row 1: it is longer than 4 MB");
}

#[test]
fn a_table_may_have_as_many_rows_as_the_limit() {
    let rows = "IN:a OUT:bc\n".repeat(MAX_ITEMS);
    assert_eq!(read(&rows).len(), MAX_ITEMS);
    assert_refused(&(rows + "IN:a OUT:bc"), "more questions than the limit");
}

#[test]
fn small_files_that_stand_for_huge_tables_are_refused() {
    assert_fails(read_with(fixture("many-rows.parquet"), ""), "more questions than the limit");
    assert_fails(read_with(fixture("declares-4-gb.xlsx"), ""), "unpacks to more than the limit");
    assert_fails(read_with(fixture("sparse.xlsx"), ""), "more columns than the limit");
    let headings: String = (0..1_998).map(|n| format!(",f{n}")).collect();
    assert_refused(&format!("text,label{headings}\n{}", "a,0\n".repeat(30_000)), "50 million cells");
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn a_damaged_file_gives_an_error_or_valid_items(
        name in select(&["ai2.parquet", "mmlu-snappy.parquet", "reviews.parquet", "quiz.xlsx"]),
        at: Index,
        byte: u8,
    ) {
        let mut bytes = fixture(name);
        let at = at.index(bytes.len() - 100);
        prop_assert!(read_items(name, &bytes[..at]).is_err());
        bytes[at] = byte;
        for item in read_items(name, &bytes).unwrap_or_default() {
            prop_assert_eq!(item.validate(), Ok(()));
        }
    }

    #[test]
    fn any_json_gives_an_error_or_valid_items(
        text in r#"[\[{](\{|\}|\[|\]|,|\n|1|null|"é"|"(question|choices|answer|text|label|gold)":){0,20}"#,
    ) {
        for item in read_items("file.json", text.as_bytes()).unwrap_or_default() {
            prop_assert_eq!(item.validate(), Ok(()));
        }
    }
}
