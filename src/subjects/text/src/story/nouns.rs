//! The model-written word lists that fill a story's slots.

use serde::{Deserialize, Serialize};

/// A noun with its plural.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Noun {
    /// The singular.
    pub one: String,
    /// The plural.
    pub many: String,
}

impl Noun {
    /// Reads nouns between commas. A plural follows a slash where it is not made by adding "s".
    pub(crate) fn list(list: &str) -> impl Iterator<Item = Self> {
        list.split(',').map(|entry| match entry.split_once('/') {
            Some((one, many)) => Self { one: one.into(), many: many.into() },
            None => Self { one: entry.into(), many: format!("{entry}s") },
        })
    }

    /// The singular after "a" or "an".
    pub fn with_article(&self) -> String {
        format!("{} {}", article_for(&self.one), self.one)
    }
}

/// "a" or "an". For the words in the lists, the first letter tells which.
pub(crate) fn article_for(word: &str) -> &'static str {
    if word.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" }
}

/// The type of a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Category {
    Names,
    Jobs,
    InventedNames,
    Fruit,
    Stationery,
    Toys,
    Kitchenware,
    Clothes,
    RemoteThings,
}

impl Category {
    /// The kinds of thing that stories are about.
    pub const EVERYDAY_THINGS: [Self; 5] =
        [Self::Fruit, Self::Stationery, Self::Toys, Self::Kitchenware, Self::Clothes];

    /// Its nouns. None carries a quantity, as "dozen" or "pair" would.
    pub fn nouns(self) -> impl Iterator<Item = Noun> {
        let list = match self {
            Self::Names => {
                "Anna,Ben,Carlos,Diana,Emma,Frank,Grace,Hassan,Julia,Kevin,Laura,Maya,Noah,Omar,Priya,Rosa,\
                 Sam,Tom,Victor,Yuki"
            }
            Self::Jobs => {
                "the baker,the nurse,the farmer,the pilot,the teacher,the driver,the painter,the dentist,\
                 the tailor,the singer,the plumber,the waiter"
            }
            Self::InventedNames => {
                "Zorvath,Quillix,Xandrel,Vrelka,Thozzik,Ulmyra,Jexor,Kryvane,Ogdrith,Wyxlo,Fendrusk,Isquar"
            }
            Self::Fruit => {
                "apple,pear,banana,orange,plum,peach/peaches,lemon,mango/mangoes,cherry/cherries,melon,\
                 apricot,fig"
            }
            Self::Stationery => {
                "pencil,eraser,ruler,notebook,crayon,envelope,stapler,marker,folder,stamp,sticker,calculator"
            }
            Self::Toys => "ball,doll,kite,puzzle,robot,marble,balloon,drum,whistle,puppet,scooter,rattle",
            Self::Kitchenware => {
                "spoon,fork,knife/knives,cup,plate,bowl,pan,kettle,jug,tray,glass/glasses,ladle"
            }
            Self::Clothes => {
                "hat,scarf/scarves,coat,shirt,belt,apron,jacket,dress/dresses,sweater,skirt,tie,vest"
            }
            Self::RemoteThings => {
                "quasar,isotope,theorem,ribosome,neutrino,syllogism,nebula/nebulae,eigenvalue,phoneme,\
                 aquifer,polynomial,trilobite"
            }
        };
        Noun::list(list)
    }
}
