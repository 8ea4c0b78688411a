//! Keeps a change from being counted where it alters what a label names, as a turn of hue does for “red”.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use crate::spec::ImageCondition;
use crate::words::words;

/// Something that labels may name, and that some changes alter. The lists are model-written.
struct Property {
    name: &'static str,
    /// The words that name a value of it, with spaces between them.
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
        words: "red green blue yellow orange purple violet pink brown cyan magenta turquoise amber beige \
                teal gold colour color coloured colored monochrome greyscale grayscale sepia ripe unripe \
                overripe blond blonde rot grün gruen blau gelb braun rouge vert bleu jaune rojo roja \
                verde azul amarillo rosso blu giallo vermelho amarelo rood groen blauw geel красный \
                зелёный зеленый синий жёлтый желтый 红 绿 蓝 黄 红色 绿色 蓝色 黄色 赤 緑 青",
        altered_by: "hue greyscale saturate band-noise augment/colour augment/edges augment/arithmetic",
        is_added: false,
    },
    Property {
        name: "brightness",
        words: "black white grey gray dark light bright dim day night daytime nighttime overexposed \
                underexposed schwarz weiss weiß hell dunkel noir blanc negro blanco",
        altered_by: "brightness exposure contrast band-noise augment/arithmetic augment/contrast \
                     augment/edges",
        is_added: false,
    },
    Property {
        name: DIRECTION,
        words: "left right up down top bottom upright upside sideways inverted horizontal vertical \
                diagonal tilted rotated mirrored flipped clockwise anticlockwise counterclockwise north \
                south east west deg degrees links rechts gauche droite izquierda derecha",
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
        altered_by: "defocus-blur glass-blur motion-blur zoom-blur gaussian-blur pixelate low-pass \
                     augment/blur augment/segmentation",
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

/// Words of the lists that, as a whole label, name a thing as often as a property.
const ALSO_NOUNS: [&str; 5] = ["orange", "violet", "gold", "top", "rot"];

/// The trials that do not count, because their change alters what their image's label names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guard {
    /// What the labels name, such as "colour".
    pub property: String,
    /// The classes whose images are left out, in order.
    pub classes: Vec<usize>,
    /// The indices of the conditions under which they are left out, where 0 is the baseline.
    #[serde(rename = "places")]
    pub conditions: Vec<usize>,
}

/// The guards that these labels call for under these perturbed conditions.
/// Their classes are indices of labels.
pub fn guards(labels: &[String], conditions: &[ImageCondition]) -> Vec<Guard> {
    let guard = |property: &Property| {
        let altering = (1..).zip(conditions).filter(|(_, condition)| property.is_altered_by(condition));
        let altering: Vec<_> = altering.map(|(index, _)| index).collect();
        if altering.is_empty() {
            return None;
        }
        let classes = property.labels_that_name_it(labels);
        (!classes.is_empty()).then(|| Guard { property: property.name.into(), classes, conditions: altering })
    };
    PROPERTIES.iter().filter_map(guard).collect()
}

/// Whether a mirror image might belong to another class.
pub fn names_direction(labels: &[String]) -> bool {
    let direction = PROPERTIES.iter().find(|property| property.name == DIRECTION);
    direction.is_some_and(|property| !property.labels_that_name_it(labels).is_empty())
}

/// A label's words, as one property sees them.
struct LabelWords {
    words: Vec<String>,
    /// The words that name no property at all, such as "apple" in “red apple”.
    noun: Vec<String>,
    /// The words that name a value of this property, such as "red".
    value: Vec<String>,
}

impl Property {
    fn has_word(&self, word: &str) -> bool {
        self.words.split_whitespace().any(|listed| listed == word)
    }

    fn is_altered_by(&self, condition: &ImageCondition) -> bool {
        self.altered_by.split_whitespace().any(|id| id == condition.perturbation.id || id == condition.id())
    }

    fn read(&self, label: &str) -> LabelWords {
        let words = words(label);
        let names_a_property = |word: &str| PROPERTIES.iter().any(|property| property.has_word(word));
        LabelWords {
            noun: words.iter().filter(|word| !names_a_property(word)).cloned().collect(),
            value: words.iter().filter(|word| self.has_word(word)).cloned().collect(),
            words,
        }
    }

    /// The indices of the labels that this property tells apart. “Red apple” beside “green apple” is one, and
    /// “red fox” among many other animals is not.
    fn labels_that_name_it(&self, labels: &[String]) -> Vec<usize> {
        let labels: Vec<_> = labels.iter().map(|label| self.read(label)).collect();
        let mut values_by_noun = HashMap::<_, BTreeSet<_>>::new();
        for label in &labels {
            values_by_noun.entry(&label.noun).or_default().insert(&label.value);
        }
        // The property is the data's theme if most labels name a value of it, and not all the same one.
        let values: Vec<_> =
            labels.iter().map(|label| &label.value).filter(|value| !value.is_empty()).collect();
        let is_theme = 2 * values.len() > labels.len() && values.iter().any(|value| *value != values[0]);

        let names_it = |label: &LabelWords| {
            let has_several_values = values_by_noun[&label.noun].len() > 1;
            if has_several_values && !label.noun.is_empty() {
                return true;
            }
            let is_bare_value = matches!(&label.words[..], [word] if !ALSO_NOUNS.contains(&word.as_str()));
            !label.value.is_empty() && (is_bare_value || is_theme || has_several_values)
        };
        let naming: Vec<_> = (0..labels.len()).filter(|&index| names_it(&labels[index])).collect();
        // Added fog may move any image into the class “fog”.
        // That matters where a quarter of the labels are such.
        if self.is_added && 4 * naming.len() >= labels.len() { (0..labels.len()).collect() } else { naming }
    }
}
