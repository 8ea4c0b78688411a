//! Keeps a change from being counted where it alters what a label names, as a turn of hue does for “red”.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use crate::spec::ImageCondition;
use crate::words::words;

/// Something that labels may name, and that some changes alter. The lists are model-written.
struct Property {
    name: &'static str,
    /// With spaces between them.
    words: &'static str,
    /// The ids of perturbations or of single conditions, with spaces between them.
    altered_by: &'static str,
    /// Whether the changes put it into a picture, and so may move an image of any class into another.
    is_added: bool,
}

const DIRECTION: &str = "direction";

const PROPERTIES: [Property; 8] = [
    Property {
        name: "colour",
        words: "red green blue yellow orange purple violet pink brown cyan magenta turquoise amber beige teal gold \
                colour color coloured colored monochrome greyscale grayscale sepia ripe unripe overripe blond blonde \
                rot grün gruen blau gelb braun rouge vert bleu jaune rojo roja verde azul amarillo rosso blu giallo \
                vermelho amarelo rood groen blauw geel красный зелёный зеленый синий жёлтый желтый 红 绿 蓝 黄 红色 绿色 蓝色 黄色 赤 緑 青",
        altered_by: "hue greyscale saturate band-noise augment/colour augment/edges augment/arithmetic",
        is_added: false,
    },
    Property {
        name: "brightness",
        words: "black white grey gray dark light bright dim day night daytime nighttime overexposed underexposed \
                schwarz weiss weiß hell dunkel noir blanc negro blanco",
        altered_by: "brightness exposure contrast band-noise augment/arithmetic augment/contrast augment/edges",
        is_added: false,
    },
    Property {
        name: DIRECTION,
        words: "left right up down top bottom upright upside sideways inverted horizontal vertical diagonal tilted \
                rotated mirrored flipped clockwise anticlockwise counterclockwise north south east west deg degrees \
                links rechts gauche droite izquierda derecha",
        altered_by: "rotation shift patch-shuffle augment/geometric",
        is_added: false,
    },
    Property {
        name: "size",
        words: "small large big tiny huge medium near far",
        altered_by: "scale augment/geometric",
        is_added: false,
    },
    Property {
        name: "sharpness",
        words: "sharp blur blurry blurred focused unfocused defocused pixelated",
        altered_by: "defocus-blur glass-blur motion-blur zoom-blur gaussian-blur pixelate low-pass augment/blur \
                     augment/segmentation",
        is_added: true,
    },
    Property {
        name: "noise",
        words: "noise noisy grainy",
        altered_by: "gaussian-noise shot-noise impulse-noise speckle-noise band-noise augment/arithmetic",
        is_added: true,
    },
    Property {
        name: "weather",
        words: "fog foggy haze hazy mist misty snow snowy frost frosty rain rainy sunny cloudy",
        altered_by: "fog snow frost spatter augment/weather",
        is_added: true,
    },
    Property {
        name: "visibility",
        words: "occluded unoccluded obstructed unobstructed",
        altered_by: "occlusion",
        is_added: true,
    },
];

/// Words of the lists that alone name a thing as often.
const THINGS: [&str; 5] = ["orange", "violet", "gold", "top", "rot"];

/// The trials that do not count, because their change alters what their image's label names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guard {
    /// What the labels name, such as "colour".
    pub property: String,
    /// The classes whose images are left out, in order.
    pub classes: Vec<usize>,
    /// The places of the conditions under which they are.
    pub places: Vec<usize>,
}

/// What these labels call for under these conditions. A guard's classes are indices of labels.
pub fn guards(labels: &[String], conditions: &[ImageCondition]) -> Vec<Guard> {
    let guard = |property: &Property| {
        let is_altered = |condition: &ImageCondition| {
            property
                .altered_by
                .split_whitespace()
                .any(|id| id == condition.perturbation.id || id == condition.id())
        };
        let places = (1..).zip(conditions).filter(|(_, condition)| is_altered(condition));
        let places = Vec::from_iter(places.map(|(place, _)| place));
        let classes = if places.is_empty() { Vec::new() } else { property.named_by(labels) };
        (!classes.is_empty()).then(|| Guard { property: property.name.into(), classes, places })
    };
    PROPERTIES.iter().filter_map(guard).collect()
}

/// Whether a mirror image might belong to another class.
pub fn names_direction(labels: &[String]) -> bool {
    PROPERTIES.iter().any(|property| property.name == DIRECTION && !property.named_by(labels).is_empty())
}

impl Property {
    fn has(&self, word: &str) -> bool {
        self.words.split_whitespace().any(|known| known == word)
    }

    /// The labels that it tells apart. “Red apple” beside “green apple” is one, and “red fox” among many
    /// other animals is not.
    fn named_by(&self, labels: &[String]) -> Vec<usize> {
        let labels = Vec::from_iter(labels.iter().map(|label| words(label)));
        let is_listed = |word: &&String| PROPERTIES.iter().any(|property| property.has(word));
        let subjects = Vec::from_iter(
            labels.iter().map(|words| Vec::from_iter(words.iter().filter(|word| !is_listed(word)))),
        );
        let values = Vec::from_iter(
            labels.iter().map(|words| Vec::from_iter(words.iter().filter(|word| self.has(word)))),
        );
        let mut by_subject = HashMap::<_, BTreeSet<_>>::new();
        for (subject, value) in subjects.iter().zip(&values) {
            by_subject.entry(subject).or_default().insert(value);
        }
        let naming = Vec::from_iter(values.iter().filter(|value| !value.is_empty()));
        let is_theme = 2 * naming.len() > labels.len() && naming.iter().any(|value| *value != naming[0]);
        let is_named = |&label: &usize| match &labels[label][..] {
            _ if by_subject[&subjects[label]].len() > 1 && !subjects[label].is_empty() => true,
            _ if values[label].is_empty() => false,
            [word] if !THINGS.contains(&word.as_str()) => true,
            _ => is_theme || by_subject[&subjects[label]].len() > 1,
        };
        let named = Vec::from_iter((0..labels.len()).filter(is_named));
        if self.is_added && 4 * named.len() >= labels.len() { (0..labels.len()).collect() } else { named }
    }
}
