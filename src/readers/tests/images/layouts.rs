//! Splits and domains, in the forms that published sets have them.

use brittle_readers::images::was_pinned_as;

use crate::packs::batch;
use crate::*;

/// Each image's split and class.
#[track_caller]
fn splits(files: &Files) -> String {
    let album = read(files);
    let described =
        album.photos.iter().map(|photo| format!("{}:{}", photo.split(), album.classes[photo.label.unwrap()]));
    described.collect::<Vec<_>>().join(" ")
}

/// An image in each of these folders.
fn tree(folders: &str) -> Files {
    let paths: Vec<_> =
        folders.split(' ').zip(0..).map(|(folder, number)| format!("{folder}/{number}.png")).collect();
    Files::images(&paths.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn a_split_is_found_at_any_level_of_folders() {
    for (folders, expected) in [
        ("test/cat train/cat train/dog", "test:cat train:cat train:dog"),
        ("cat/test cat/train dog/train", "test:cat train:cat train:dog"),
        ("test/car test/train train/train train/truck", "test:car test:train train:train train:truck"),
        ("TestSet/images/cat TrainSet/images/dog", "TestSet:cat TrainSet:dog"),
    ] {
        assert_eq!(splits(&tree(folders)), expected);
        assert_eq!(splits(&tree(folders).inside("pets/").zipped()), expected);
    }
}

#[test]
fn a_split_is_found_in_a_table_or_its_name() {
    let loose = || Files::images(&["a.png", "b.png"]);
    for table in [
        "file,label,split\na.png,cat,train\nb.png,dog,test\n",
        "file,Teil,Tier\na.png,train,cat\nb.png,test,dog\n",
        "file,label,is_train\na.png,cat,True\nb.png,dog,False\n",
    ] {
        assert_eq!(splits(&loose().with("data.csv", table)), "train:cat test:dog", "{table}");
    }
    let csv =
        loose().with("train.csv", "file,label\na.png,cat\n").with("test.csv", "file,label\nb.png,dog\n");
    assert_eq!(splits(&csv), "test:dog train:cat");
    assert_eq!(splits(&loose().with("train.txt", "a.png 0\n").with("val.txt", "b.png 1\n")), "train:0 val:1");
    let pets = || tree("cat dog");
    assert_eq!(
        splits(&pets().with("parts.csv", "file,split\ncat/0.png,train\ndog/1.png,val\n")),
        "train:cat val:dog"
    );
    assert_eq!(splits(&pets().with("meta/test_list.txt", "dog/1.png\n")), "rest:cat test:dog");
    let by_path = tree("test train").with("labels.csv", "file,label\ntest/0.png,cat\ntrain/1.png,dog\n");
    assert_eq!(splits(&by_path), "test:cat train:dog");
    assert_eq!(
        splits(&Files::one("data_batch_1.bin", batch(&[3])).with("test_batch.bin", batch(&[5]))),
        "train:cat test:dog"
    );
}

#[test]
fn roboflow_has_a_table_in_each_split() {
    let files = Files::images(&["train/a.png", "valid/a.png"])
        .with("train/_classes.csv", "filename,cat,dog\na.png,1,0\n")
        .with("valid/_classes.csv", "filename,cat,dog\na.png,0,1\n");
    assert_eq!(splits(&files), "train:cat valid:dog");
    assert_eq!(labels(&read(&files)), ["train/a.png=cat", "valid/a.png=dog"]);
}

fn tiny_imagenet() -> Files {
    tree("test/images train/n01443537/images train/n02123045/images val/images")
        .with("train/n01443537/n01443537_boxes.txt", "1.png\t0\t10\t63\t58\n")
        .with("val/val_annotations.txt", "3.png\tn02123045\t0\t2\t40\t44\n")
        .with("wnids.txt", "n01443537\nn02123045\n")
}

#[test]
fn tiny_imagenet_has_folders_for_training_and_a_list_for_validation() {
    assert_eq!(splits(&tiny_imagenet()), "val:n02123045 train:n01443537 train:n02123045");
}

#[test]
fn classes_that_come_again_below_each_domain_are_the_labels() {
    let classes = |folders: &str, pairs| read_with(&tree(folders), pairs).classes.join(" ");
    let grid = |pattern: &str, outer: [&str; 2], inner: [&str; 2]| {
        outer.map(|a| inner.map(|b| pattern.replace('A', a).replace('B', b))).concat().join(" ")
    };
    for pattern in ["A/images/B", "A/train/B A/val/B"] {
        assert_eq!(classes(&grid(pattern, ["north", "south"], ["bad", "good"]), ""), "bad good");
    }
    let fruit = grid("A/B", ["healthy", "diseased"], ["apple", "banana"]);
    assert_refused(&tree(&fruit), "", "Map the labels to “folder1” or to “folder2”");
    let office = grid("A/images/B", ["amazon", "webcam"], ["mug", "stapler"]);
    assert_eq!(
        (classes(&office, ""), &read(&tree(&office)).photos[0].tags["domain"]),
        ("mug stapler".into(), &"amazon".into())
    );
    assert_eq!(classes(&grid("A/B", ["cat", "dog"], ["indoor", "outdoor"]), ""), "cat dog");
    assert_eq!(classes(&grid("A/B", ["bad", "good"], ["take1", "take2"]), ""), "bad good");
    let unclear = grid("A/B", ["north", "south"], ["bad", "good"]);
    assert_refused(&tree(&unclear), "", "Map the labels to “folder1” or to “folder2”");
    assert_eq!(
        [classes(&unclear, "answer=folder1"), classes(&unclear, "answer=folder2")],
        ["north south", "bad good"]
    );
}

#[test]
fn an_old_link_knows_its_files_though_their_labels_are_read_otherwise() {
    let pinned = |files: &Files, pairs| read_with(files, pairs).pin(Source::File, "set", Mapping::default());
    let office = tree("a/images/mug a/images/pen b/images/mug b/images/pen");
    let by_domain = pinned(&office, "answer=folder1");
    assert_ne!(by_domain, pinned(&office, ""));
    assert!(was_pinned_as(&office, &by_domain));
    assert!(!was_pinned_as(&office.with("a/images/mug/new.png", picture("new").png()), &by_domain));

    let loose = Files::images(&["a.png", "b.png"]);
    let list = "a.png\tcat\nb.png\tdog\n";
    assert!(was_pinned_as(&loose.clone().with("val_annotations.txt", list), &pinned(&loose, "")));
    assert!(!was_pinned_as(&loose.clone().with("labels.tsv", list), &pinned(&loose, "")));
}
