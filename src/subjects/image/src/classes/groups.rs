//! Broad labels, such as “dog”, that stand for several ImageNet classes.

use brittle_pixels::scene::CLASSES;

use super::singular;

/// A label, and runs of indices by their first and last.
type Runs = (&'static str, &'static [[usize; 2]]);

/// Model-written.
const CIFAR: [Runs; 10] = [
    ("airplane", &[[404, 404], [895, 895]]),
    (
        "automobile",
        &[
            [436, 436],
            [468, 468],
            [511, 511],
            [609, 609],
            [627, 627],
            [656, 656],
            [661, 661],
            [751, 751],
            [817, 817],
        ],
    ),
    ("bird", &[[7, 24], [80, 100], [127, 146]]),
    ("cat", &[[281, 285]]),
    ("deer", &[[351, 353]]),
    ("dog", &[[151, 268]]),
    ("frog", &[[30, 32]]),
    ("horse", &[[339, 339], [603, 603]]),
    (
        "ship",
        &[
            [403, 403],
            [484, 484],
            [510, 510],
            [554, 554],
            [625, 625],
            [628, 628],
            [724, 724],
            [780, 780],
            [814, 814],
            [871, 871],
            [914, 914],
        ],
    ),
    ("truck", &[[555, 555], [569, 569], [675, 675], [864, 864], [867, 867]]),
];

/// Model-written.
const FASHION: [Runs; 10] = [
    ("T-shirt/top", &[[610, 610]]),
    ("trouser", &[[608, 608]]),
    ("pullover", &[[474, 474], [841, 841]]),
    ("dress", &[[578, 578], [601, 601], [689, 689]]),
    ("coat", &[[568, 568], [617, 617], [869, 869]]),
    ("sandal", &[[774, 774]]),
    ("shirt", &[[652, 652], [697, 697]]),
    ("sneaker", &[[770, 770]]),
    ("bag", &[[414, 414], [636, 636], [748, 748]]),
    ("ankle boot", &[[514, 514]]),
];

/// The mapping of Geirhos et al. (2019), from github.com/rgeirhos/texture-vs-shape.
const CUE_CONFLICT: [Runs; 16] = [
    ("airplane", &[[404, 404]]),
    ("bear", &[[294, 297]]),
    ("bicycle", &[[444, 444], [671, 671]]),
    ("bird", &[[8, 8], [10, 16], [18, 20], [22, 24], [80, 83], [87, 96], [98, 100], [127, 133], [135, 145]]),
    ("boat", &[[472, 472], [554, 554], [625, 625], [814, 814], [914, 914]]),
    ("bottle", &[[440, 440], [720, 720], [737, 737], [898, 899], [901, 901], [907, 907]]),
    ("car", &[[436, 436], [511, 511], [817, 817]]),
    ("cat", &[[281, 286]]),
    ("chair", &[[423, 423], [559, 559], [765, 765], [857, 857]]),
    ("clock", &[[409, 409], [530, 530], [892, 892]]),
    (
        "dog",
        &[
            [152, 191],
            [193, 203],
            [205, 226],
            [228, 241],
            [243, 250],
            [252, 257],
            [259, 259],
            [261, 263],
            [265, 268],
        ],
    ),
    ("elephant", &[[385, 386]]),
    ("keyboard", &[[508, 508], [878, 878]]),
    ("knife", &[[499, 499]]),
    ("oven", &[[766, 766]]),
    (
        "truck",
        &[[555, 555], [569, 569], [656, 656], [675, 675], [717, 717], [734, 734], [864, 864], [867, 867]],
    ),
];

/// ImageNet has only look-alikes of these, which count only when the data has the whole set.
const STAND_INS: [&str; 3] = ["deer", "shirt", "ankleboot"];

/// One spelling for the names of a broad class.
pub(super) fn usual(label: &str) -> String {
    match singular(label).as_str() {
        "plane" | "aeroplane" => "airplane".into(),
        "automobile" => "car".into(),
        other => other.into(),
    }
}

/// The known sets, each as its labels' usual names and their classes.
pub(super) struct Groups([Vec<(String, Vec<usize>)>; 4]);

impl Groups {
    pub fn new() -> Self {
        let expand = |set: &[Runs]| {
            let classes = |runs: &[[usize; 2]]| runs.iter().flat_map(|&[first, last]| first..=last).collect();
            set.iter().map(|(name, runs)| (usual(name), classes(runs))).collect()
        };
        let scenes = CLASSES.iter().map(|(name, classes)| (usual(name), classes.to_vec())).collect();
        Self([expand(&CIFAR), expand(&CUE_CONFLICT), scenes, expand(&FASHION)])
    }

    /// The groups of the first set that has all of `labels`, unless one label is all there is to go by.
    pub fn of_set(&self, labels: &[String]) -> Option<Vec<Vec<usize>>> {
        let mut sets = Vec::from_iter(self.0.iter().filter(|_| labels.len() > 1));
        sets.sort_by_key(|set| set.len() != labels.len());
        sets.into_iter()
            .find_map(|set| labels.iter().map(|label| group(set, label, set.len() == labels.len())).collect())
    }

    pub fn of_label(&self, label: &str) -> Option<Vec<usize>> {
        self.0.iter().find_map(|set| group(set, label, false))
    }
}

fn group(set: &[(String, Vec<usize>)], label: &str, is_whole: bool) -> Option<Vec<usize>> {
    let label = usual(label);
    let (_, classes) = set.iter().find(|(name, _)| *name == label)?;
    (is_whole || !STAND_INS.contains(&label.as_str())).then(|| classes.clone())
}
