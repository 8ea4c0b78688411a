//! A table of labels, as people save it.

use crate::*;

const NAMES: [&str; 4] = ["img/a.png", "img/b.png", "img/c.png", "img/d.png"];
const TABLE: &str = "file,label\nimg/a.png,cat\nimg/b.png,dog\nimg/c.png,cat\nimg/d.png,dog\n";

fn beside(table: impl AsRef<[u8]>) -> Files {
    Files::images(&NAMES).with("labels.csv", table)
}

/// Each image's class, with spaces between them.
#[track_caller]
fn classes(files: &Files, pairs: &str) -> String {
    let album = read_with(files, pairs);
    album.photos.iter().map(|photo| &*album.classes[photo.label.unwrap()]).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_table_gives_labels_and_tags() {
    let files = beside("file,site,label\nimg/b.png,park,dog\nimg/a.png,home,cat\n");
    let album = read(&files);
    assert_eq!(labels(&album), ["img/b.png=dog", "img/a.png=cat"]);
    assert_eq!(album.photos[0].tags["site"], "park");
    assert_eq!(pictures(&files, SIDE), [Ok(picture("b.png")), Ok(picture("a.png"))]);
}

#[test]
fn the_way_that_a_table_is_saved_does_not_matter() {
    let lines = |edit: &dyn Fn(usize, &str) -> String| -> String {
        TABLE.lines().enumerate().map(|(row, line)| edit(row, line) + "\n").collect()
    };
    let variants = [
        TABLE.replace(',', ";"),
        TABLE.replace(',', "\t"),
        TABLE.replace(',', "|"),
        TABLE.replace(',', " , "),
        TABLE.replace('\n', "\r\n"),
        TABLE.replace('\n', "\r"),
        TABLE.replace('\n', "\n\n,\n"),
        TABLE.replace('\n', ",,\n"),
        TABLE.replace('/', "\\"),
        TABLE.replace("img/", "./img/"),
        TABLE.replace("file,label", "File Name,LABEL"),
        TABLE.replace("file,label", "Datei,Tier"),
        TABLE.replace("file,label", "0,1"),
        TABLE.replace("file,label\n", ""),
        TABLE.replace("c.png,cat", "c.png,Cat"),
        TABLE.replace("img/c", "file,label\nimg/c"),
        TABLE.trim_end().into(),
        format!("\u{feff}{TABLE}"),
        format!("My pets\n\n{TABLE}"),
        format!("My pets,\nAs of May.,\n,\n{TABLE}"),
        format!("Exported by,Ann\n{TABLE}"),
        format!("Pets, by Ann\n{}", TABLE.replace(',', ";")),
        format!("sep=;\n{}", TABLE.replace(',', ";")),
        lines(&|_, line| format!("\"{}\"", line.replace(',', "\",\""))),
        lines(&|_, line| line.rsplit(',').collect::<Vec<_>>().join(",")),
        lines(&|_, line| format!(",{line}")),
        lines(&|row, line| if row == 0 { format!(",{line}") } else { format!("{row},{line}") }),
    ];
    let utf16: Vec<_> = format!("\u{feff}{TABLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = read(&beside(TABLE));
    assert_eq!(labels(&expected), ["img/a.png=cat", "img/b.png=dog", "img/c.png=cat", "img/d.png=dog"]);
    for bytes in variants.map(String::into_bytes).into_iter().chain([utf16]) {
        let album = try_read(&beside(&bytes), "").map(|(album, _)| album).map_err(|error| error.to_string());
        assert_eq!(album.as_ref(), Ok(&expected), "{}", String::from_utf8_lossy(&bytes));
        assert!(brittle_readers::images::holds_images(&Files::one("labels.csv", &bytes)));
    }
}

#[test]
fn a_row_finds_its_image_by_the_end_of_its_path() {
    for table in [
        TABLE.replace("img/", ""),
        TABLE.replace("img/", "C:\\Users\\ann\\img\\"),
        TABLE.replace("img/", "/home/ann/img/"),
        TABLE.replace("img/", "IMG/").replace(".png", ".PNG"),
        TABLE.replace("img/", "").replace(".png", "").replace("file", "id"),
    ] {
        assert_eq!(classes(&beside(&table), ""), "cat dog cat dog", "{table}");
        assert_eq!(pictures(&beside(&table), SIDE), NAMES.map(|path| Ok(picture(path))), "{table}");
    }
    let twins = Files::images(&["x/a.png", "y/a.png", "x/b.png"]).with("labels.csv", "a.png,cat\nb.png,dog");
    assert!(skipped(&read(&twins))[0].starts_with("a.png: several files have that name"));
}

#[test]
fn the_header_is_not_taken_for_a_row_nor_a_row_for_the_header() {
    let table = "image,label\nimage.png,cat\nb.png,dog\n";
    let files = Files::images(&["image.png", "b.png"]).with("labels.csv", table);
    assert_eq!(labels(&read(&files)), ["image.png=cat", "b.png=dog"]);

    let album =
        read(&beside("id,site,label\ngone,home,cat\na,park,dog\nb,home,cat\nc,home,cat\nd,home,cat\n"));
    assert_eq!(labels(&album)[0], "a=dog");
    assert_eq!(skipped(&album), ["gone: there is no such image file"]);
}

#[test]
fn a_table_from_excel_on_windows_keeps_its_accents() {
    assert_eq!(classes(&beside(b"file,label\na.png,K\xe4fer\nb.png,M\xf6we\n"), ""), "Käfer Möwe");
}

#[test]
fn json_lines_label_images_too() {
    let lines = r#"{"file_name":"img/a.png","label":"cat"}
{"file_name":"img/b.png","label":"dog"}"#;
    assert_eq!(classes(&Files::images(&NAMES).with("metadata.jsonl", lines), ""), "cat dog");
}

#[test]
fn of_several_spellings_of_the_labels_the_surest_is_taken() {
    let ids = "file,class_index,wnid,class_name\na.png,134,n02012849,crane\nb.png,517,n03126707,crane\n";
    assert_eq!(classes(&beside(ids), ""), "n02012849 n03126707");
    let named = beside("file,label,category\na.png,0,cat\nb.png,1.0,dog\nc.png,1,dog\n");
    assert_eq!(classes(&named, ""), "cat dog dog");
    assert_eq!(classes(&named, "answer=label"), "0 1 1");
}

#[test]
fn a_column_that_groups_the_images_otherwise_does_not_replace_the_label() {
    let files = beside("file,label,category\na.png,0,indoor\nb.png,1,indoor\nc.png,1,outdoor\n");
    assert_eq!(classes(&files, ""), "0 1 1");
    assert_eq!(read(&files).photos[2].tags["category"], "outdoor");
}

#[test]
fn the_mapping_says_what_cannot_be_detected() {
    let files = beside("mask,photo,Tier,Ort\na.png,c.png,1,Haus\nb.png,d.png,0,Park\n");
    assert_refused(&files, "", "it is not clear which of");
    assert_refused(&files, "answer=kind", "no column “kind”");
    let album = read_with(&files, "question=photo answer=3 classes=cat,dog");
    assert_eq!(labels(&album), ["c.png=dog", "d.png=cat"]);
    assert!(read_with(&files, "answer=-").classes.is_empty());
    assert_eq!(classes(&beside("a.png,cat\nb.png,dog\n"), "header=no"), "cat dog");
}

#[test]
fn shape_and_texture_make_a_cue_conflict() {
    let album = read(&beside("file,shape,texture\na.png,cat,elephant\nb.png,car,cat\n"));
    assert_eq!(album.classes, ["car", "cat", "elephant"]);
    let cues: Vec<_> = album.photos.iter().map(|photo| (photo.label, photo.rival)).collect();
    assert_eq!(cues, [(Some(1), Some(2)), (Some(0), Some(1))]);
}

#[test]
fn rows_and_images_without_a_partner_are_listed() {
    let album = read(&beside("file,label\na.png,cat\ngone.png,dog\n,dog\na.png,cat\nb.png,NA\nc.png,dog\n"));
    assert_eq!(labels(&album), ["a.png=cat", "c.png=dog"]);
    assert_eq!(
        skipped(&album),
        [
            "gone.png: there is no such image file",
            "Row 4: it names no file",
            "a.png: an earlier row lists it too",
            "img/d.png: the table does not list it",
            "b.png: it has no label, while others do",
        ]
    );
}

#[test]
fn a_table_that_cannot_be_trusted_is_refused() {
    assert_refused(&beside(format!("{TABLE}img/a.png,dog\n")), "", "Row 6: an earlier row");
    assert_refused(&beside(TABLE.replace("c.png,cat", "c.png,cat, tabby")), "", "Row 4: it has 3 cells");
    assert_refused(&beside(TABLE.replace("cat", "\"['cat', 'pet']\"")), "", "its label is a list");
    assert_refused(&beside(TABLE.replace("cat", &"c".repeat(201))), "", "limit of 200 characters");
    assert_refused(&beside(TABLE.replace(',', " ")), "", "separate the columns with commas");
    assert_refused(&beside(TABLE).with("more-labels.csv", TABLE), "", "different sets");
    assert_refused(&Files::one("labels.csv", TABLE), "", "none of them is with it");
    assert_refused(&Files::images(&NAMES).with_size("labels.csv", 50_000_001), "", "limit of 50 MB");
}

#[test]
fn other_tables_are_passed_over() {
    let files =
        Files::images(&PETS).with("labels.txt", "cat\ndog\n").with("costs.csv", "item,cost\nfood,3\n");
    assert_eq!(labels(&read(&files)), LABELLED);
    assert_eq!(classes(&beside(TABLE).with("credits.csv", "file,by\na.png,Ann\n"), ""), "cat dog cat dog");
}

#[test]
fn a_stray_table_leaves_the_images_as_they_are() {
    let rows = |heading: &str, cells: &str| {
        heading.to_owned() + &PETS.map(|path| format!("\n{path}{cells}")).concat()
    };
    let answers = "model,item,condition,answer\nm,cat/a.png,baseline,cat\nm,cat/a.png,fog/1,dog\n";
    let strays = [
        ("items.csv", answers.into()),
        ("samples.jsonl", r#"{"item":"cat/a.png","condition":"baseline","gold":0}"#.into()),
        ("credits.csv", rows("file,author", ",Ann")),
        ("predictions.csv", rows("file,prediction,score", ",cat,0.5")),
        ("sizes.csv", rows("file,width,height", ",8,8")),
        ("sample_submission.csv", rows("file,label", ",0")),
        ("notes.txt", "a.png is blurred\n".into()),
    ];
    let loose = ["a.png", "b.png", "c.png", "d.png"];
    for files in [Files::images(&PETS), Files::images(&loose), beside(TABLE)] {
        for (name, table) in &strays {
            assert_eq!(
                read(&files.clone().with(name, table)),
                read(&files),
                "{name} beside {:?}",
                files.paths
            );
        }
    }
    let rated = Files::images(&PETS).with("rated.csv", rows("file,quality", ",good"));
    assert_eq!(labels(&read(&rated)), LABELLED);
    assert_eq!(classes(&rated, "answer=quality"), "good good good good");
}

#[test]
fn a_table_beside_numbered_folders_is_asked_about() {
    let files =
        Files::images(&["day1/a.png", "day2/b.png"]).with("tiere.csv", "Datei,Tier\na.png,cat\nb.png,dog\n");
    assert_refused(&files, "", "both its columns and the numbered folders");
    assert_eq!([classes(&files, "answer=Tier"), classes(&files, "answer=folder1")], ["cat dog", "day1 day2"]);
}

#[test]
fn one_hot_columns_are_classes() {
    let table =
        "filename, Unlabeled, cat, dog\na.png, 0, 1, 0\nb.png, 0, 0, 1\nc.png, 0, 1, 1\nd.png, 1, 0, 0\n";
    let album = read(&Files::images(&NAMES).with("_classes.csv", table));
    assert_eq!(labels(&album), ["a.png=cat", "b.png=dog"]);
    assert_eq!(
        skipped(&album),
        ["c.png: it has several classes, “cat, dog”", "d.png: it has no label, while others do"]
    );
    assert!(album.photos[0].tags.is_empty());
    assert_refused(&beside("file,smiles,hat\na.png,1,1\nb.png,0,0\nc.png,1,0\n"), "", "not clear which of");
}

#[test]
fn a_text_file_may_list_the_labels() {
    let with = |name, text| classes(&Files::images(&NAMES).with(name, text), "");
    let boxes = "a.png\tn01443537\t0\t2\t40\t44\nb.png\tn02123045\t1\t3\t40\t44\n";
    assert_eq!(with("val_annotations.txt", boxes), "n01443537 n02123045");
    assert_eq!(with("val.txt", "img/a.png 7\r\nimg/b.png 12\r\n"), "7 12");
    assert_eq!(with("gt.txt", "a.png  golden retriever\nb.png pug\nc.png pug\n"), "golden retriever pug pug");
    assert_eq!(
        classes(&Files::images(&["my a.png", "b.png"]).with("test.txt", "my a.png 0\nb.png 1"), ""),
        "0 1"
    );
}

#[test]
fn an_accent_matches_however_it_is_encoded() {
    let files = Files::images(&["e\u{301}te\u{301}/cafe\u{301}.png", "b.png"])
        .with("labels.csv", "file,label\nété/café.png,cat\nb.png,dog\n");
    assert_eq!(classes(&files, ""), "cat dog");
}

/// A table with these cells under `heading`, and an image for each in the `folders` by turns.
fn listed(heading: &str, cells: &str, folders: &[&str]) -> Files {
    let mut files = Files::default();
    let mut table = format!("file,{heading}\n");
    for (row, cell) in cells.split(' ').enumerate() {
        let path = format!("{}{row}.png", folders[row % folders.len()]);
        files = files.with(&path, picture(&path).png());
        table += &format!("{path},{cell}\n");
    }
    files.with("data.csv", table)
}

#[test]
fn a_tables_only_column_is_its_labels_unless_it_is_a_credit_or_a_prediction() {
    let cells = "rust mould rust mould";
    for heading in ["problem", "model", "sizeclass", "size_class", "predator"] {
        assert_eq!(classes(&listed(heading, cells, &[""]), ""), cells, "{heading}");
    }
    for heading in ["Authors", "predictedClass", "image_licence"] {
        assert!(read(&listed(heading, cells, &[""])).classes.is_empty(), "{heading}");
    }
}

#[test]
fn a_column_that_disagrees_with_the_folders_is_asked_about() {
    let cells = "ill ill well well";
    let folders = ["east/", "west/"];
    let files = listed("finding", cells, &folders);
    assert_refused(&files, "", "both its column “finding” and the folders");
    assert_eq!(classes(&files, "answer=finding"), cells);
    assert_eq!(classes(&files, "answer=folder1"), "east east west west");
    for files in [listed("finding", "7 8 7 8", &folders), listed("photographer", cells, &folders)] {
        assert_eq!(classes(&files, ""), "east east west west");
    }
}

#[test]
fn minus_one_is_a_class_where_it_is_about_as_common_as_another() {
    let with = |cells, pairs| classes(&listed("label", cells, &[""]), pairs);
    assert_eq!(with("1 -1 1 -1", ""), "1 -1 1 -1");
    assert_eq!(with("1 -1 1 -1", "classes=bad,good").matches("good").count(), 2);
    assert_eq!(with("-1 0 1 -1 0 1", ""), "-1 0 1 -1 0 1");
    assert_eq!(with("-1 0 1 -1 0 1", "classes=0,1"), "0 1 0 1");
    assert_eq!(with("0 1 0 1 0 1 -1", ""), "0 1 0 1 0 1");
    assert_eq!(with("cat dog -1", ""), "cat dog");
    assert!(read(&listed("label", "-1 -1", &[""])).classes.is_empty());
}

#[test]
fn spellings_of_a_label_are_one_class_and_marks_are_none() {
    let with = |cells| classes(&listed("label", cells, &[""]), "");
    assert_eq!(with("pen pen. thé the\u{301} ? null"), "pen pen thé thé");
    assert_eq!(with("+ - + -"), "+ - + -");
}

#[test]
fn an_old_link_knows_a_table_whose_labels_are_read_otherwise() {
    let was_pinned = |cells, earlier, pairs| {
        let pin =
            read_with(&listed("label", earlier, &[""]), pairs).pin(Source::File, "set", Mapping::default());
        brittle_readers::images::was_pinned_as(&listed("label", cells, &[""]), &pin)
    };
    assert!(was_pinned("1 -1 1 -1", "1 NA 1 NA", ""));
    assert!(was_pinned("pen pen. pen", "0 1 0", "classes=pen,pen."));
    assert!(!was_pinned("1 -1 -1 1", "1 NA 1 NA", ""));
}
