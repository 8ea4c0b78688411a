//! Which models the engine runs, told from `config.json` alone and so before any download.

use serde_json::Value;

use super::file_names::{WEIGHTS, WEIGHTS_INDEX};
use crate::format::quote;

/// The most classes of a classifier.
const MAX_CLASSES: u64 = 25_000;
/// The activation functions that the engine has.
const ACTIVATIONS: [&str; 6] = ["relu", "silu", "swish", "gelu", "gelu_new", "gelu_pytorch_tanh"];
/// The keys under which the families name their activation function.
const ACTIVATION_KEYS: [&str; 4] = ["hidden_act", "activation", "activation_function", "dense_act_fn"];
/// timm's ResNets that have no changed stem, attention or groups.
const TIMM_RESNETS: [&str; 5] = ["resnet18", "resnet34", "resnet50", "resnet101", "resnet152"];

/// A family of models that share a forward pass.
#[derive(Clone, Debug, PartialEq)]
pub enum Architecture {
    /// T5 and FLAN-T5.
    T5,
    /// Llama, SmolLM2, Qwen2 and Qwen3.
    Llama,
    /// GPT-2.
    Gpt2,
    /// BERT, DistilBERT and RoBERTa, as classifiers.
    Bert {
        /// The name of each output.
        classes: Vec<String>,
    },
    /// ResNet, as timm or transformers saves it, and ViT.
    Image {
        /// The name of each output; none stands for ImageNet's.
        classes: Vec<String>,
    },
}

/// Why the engine cannot run a model.
#[derive(Debug, thiserror::Error)]
#[error(
    "This model is not supported: {0}. Brittle runs T5, Llama, Qwen2, Qwen3 and GPT-2 language models, \
     BERT, DistilBERT and RoBERTa classifiers of text, and ResNet and ViT classifiers of images."
)]
pub struct Unsupported(pub String);

/// Why a model cannot take an experiment.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Mismatch {
    #[error("This model classifies images. Give it images, on the Images page or with --data.")]
    Images,
    #[error("This model is a classifier, so it needs texts with labels, such as SST-2, and not questions.")]
    NotLabelled,
    #[error(
        "A classifier reads only the bare text. Turn off the chat template, the examples, and every prompt \
         repair but calibration."
    )]
    Prompted,
    #[error(
        "The data’s labels ({labels}) are not the model’s classes ({classes}). Name the labels as the model \
         does, in the column mapping or with --map classes=NAME,NAME."
    )]
    Classes { labels: String, classes: String },
    #[error(
        "The labels ({labels}) are only numbers, which tell a language model nothing. Name the classes in \
         the order of those numbers, in the column mapping or with --map classes=NAME,NAME."
    )]
    UnnamedLabels { labels: String },
    #[error(
        "The model only numbers its classes, so nothing says which of the labels ({labels}) is its class 0. \
         List the labels in the model’s order, in the column mapping or with --map classes=FIRST,SECOND."
    )]
    UnnamedClasses { labels: String },
}

impl Architecture {
    /// The architecture in the bytes of a `config.json`.
    pub fn parse(config: &[u8]) -> Result<Self, Unsupported> {
        let unreadable = |error| Unsupported(format!("its config.json cannot be read ({error})"));
        Self::of(&serde_json::from_slice(config).map_err(unreadable)?)
    }

    /// The architecture in a parsed `config.json`. It refuses every variant that would load and then give
    /// wrong scores.
    pub fn of(config: &Value) -> Result<Self, Unsupported> {
        let architecture = Self::family(config)?;
        if let Some(name) = config["architectures"][0].as_str()
            && !architecture.head_names(config).iter().any(|head| name.ends_with(head))
        {
            return Err(Unsupported(format!("it is a {}, which was trained for another task", quote(name))));
        }
        match architecture.unsupported_variant(config) {
            Some(reason) => Err(Unsupported(reason.into())),
            None => Ok(architecture),
        }
    }

    /// transformers names the family in `model_type`, and timm in `architecture`.
    fn family(config: &Value) -> Result<Self, Unsupported> {
        let timm_name = text(config, "architecture");
        match text(config, "model_type") {
            "t5" => Ok(Self::T5),
            "llama" | "qwen2" | "qwen3" => Ok(Self::Llama),
            "gpt2" => Ok(Self::Gpt2),
            "bert" | "distilbert" | "roberta" => Ok(Self::Bert { classes: classes(config) }),
            "resnet" | "vit" => Ok(Self::image(config)),
            "" if TIMM_RESNETS.contains(&timm_name) => match unusual_timm_setting(config) {
                Some(key) => Err(Unsupported(format!("it is a ResNet with another {}", quote(key)))),
                None => Ok(Self::image(config)),
            },
            "" if !timm_name.is_empty() => Err(Unsupported(format!("it is timm’s {}", quote(timm_name)))),
            other => Err(Unsupported(format!("its model_type is {}", quote(other)))),
        }
    }

    /// How the name of transformers' class ends if the model has the head that the engine runs.
    fn head_names(&self, config: &Value) -> &'static [&'static str] {
        match self {
            Self::T5 => &["ForConditionalGeneration", "WithLMHeadModel"],
            Self::Llama => &["ForCausalLM"],
            Self::Gpt2 => &["LMHeadModel"],
            Self::Bert { .. } => &["ForSequenceClassification"],
            // timm's models have no such class.
            Self::Image { .. } if text(config, "model_type").is_empty() => &[],
            Self::Image { .. } => &["ForImageClassification"],
        }
    }

    /// The first way in which `config` departs from the forward pass that the engine has for this family.
    fn unsupported_variant(&self, config: &Value) -> Option<&'static str> {
        let is_on = |key: &str| config[key] == true;
        let is_absent_or = |key: &str, allowed: &[&str]| {
            let value = text(config, key);
            value.is_empty() || allowed.contains(&value)
        };
        let is_scaled = |key: &str| {
            let kind = config[key]["rope_type"].as_str().or(config[key]["type"].as_str());
            kind.is_some_and(|kind| kind != "default")
        };
        let rotates_a_part =
            |settings: &Value| settings["partial_rotary_factor"].as_f64().is_some_and(|share| share != 1.0);
        let has_usual_activation = ACTIVATION_KEYS.iter().all(|key| is_absent_or(key, &ACTIVATIONS))
            && is_absent_or("feed_forward_proj", &["relu", "gated-gelu"]);
        let has_sliding_layer = config["layer_types"]
            .as_array()
            .is_some_and(|kinds| kinds.iter().any(|kind| kind != "full_attention"));
        let class_count = self.classes().len();
        let is_text_classifier = matches!(self, Self::Bert { .. });
        let picks_one_class =
            class_count >= 2 && is_absent_or("problem_type", &["single_label_classification"]);

        let variants = [
            (!config["quantization_config"].is_null(), "its weights are quantized"),
            (is_scaled("rope_scaling") || is_scaled("rope_parameters"), "it scales its rotary positions"),
            (!has_usual_activation, "it has an unusual activation function"),
            (class_count as u64 > MAX_CLASSES, "it has too many classes"),
            (
                rotates_a_part(config) || rotates_a_part(&config["rope_parameters"]),
                "it rotates only a part of each head",
            ),
            (is_on("use_sliding_window") || has_sliding_layer, "it attends through a sliding window"),
            (
                config["pruned_heads"].as_object().is_some_and(|layers| !layers.is_empty()),
                "some of its attention heads are pruned",
            ),
            (
                !is_absent_or("transformers_weights", &[WEIGHTS, WEIGHTS_INDEX]),
                "its config.json names another file of weights",
            ),
            (is_on("mlp_bias"), "its gated layers have biases"),
            (
                config["scale_attn_weights"] == false || is_on("scale_attn_by_inverse_layer_idx"),
                "it scales its attention in another way",
            ),
            (!is_absent_or("position_embedding_type", &["absolute"]), "its positions are not absolute"),
            (config["num_channels"].as_u64().is_some_and(|count| count != 3), "it does not take RGB images"),
            (is_text_classifier && is_on("is_decoder"), "it is a classifier that reads one way only"),
            (is_text_classifier && !picks_one_class, "it does not choose one of several classes"),
        ];
        variants.into_iter().find(|(applies, _)| *applies).map(|(_, reason)| reason)
    }

    /// A classifier of images. ImageNet's classes are known by their number and their first name, and are
    /// left out.
    fn image(config: &Value) -> Self {
        let classes = classes(config);
        let is_imagenet =
            classes.len() == 1000 && ["tench", "LABEL_0"].iter().any(|first| classes[0].starts_with(first));
        Self::Image { classes: if is_imagenet { Vec::new() } else { classes } }
    }

    /// A classifier's classes. A language model has none.
    pub fn classes(&self) -> Vec<String> {
        if let Self::Bert { classes } | Self::Image { classes } = self { classes.clone() } else { Vec::new() }
    }

    /// Whether it classifies images.
    pub fn takes_images(&self) -> bool {
        matches!(self, Self::Image { .. })
    }
}

/// The text at `key`, which is empty if there is none.
fn text<'a>(config: &'a Value, key: &str) -> &'a str {
    config[key].as_str().unwrap_or_default()
}

/// A classifier's classes. As in transformers, there are two unless it says,
/// and those without a name are numbered.
fn classes(config: &Value) -> Vec<String> {
    let named = config["id2label"].as_object().map(|names| names.len() as u64);
    let counted = ["num_labels", "_num_labels", "num_classes"].iter().find_map(|key| config[key].as_u64());
    let name = |index: u64| {
        let name =
            config["id2label"][index.to_string()].as_str().or(config["label_names"][index as usize].as_str());
        name.map_or_else(|| format!("LABEL_{index}"), String::from)
    };
    (0..named.or(counted).unwrap_or(2).min(MAX_CLASSES + 1)).map(name).collect()
}

/// A setting with which timm and the engine would build different networks from the same weights.
fn unusual_timm_setting(config: &Value) -> Option<&str> {
    let is_usual = |key: &str, value: &Value| match key {
        // The weights' shapes tell these.
        "layers" | "channels" | "num_classes" | "base_width" | "stem_width" | "block_reduce_first" => true,
        // These matter only in training.
        "drop_rate" | "drop_path_rate" | "drop_block_rate" | "zero_init_last" => true,
        "in_chans" => value == 3,
        "output_stride" => value == 32,
        "cardinality" | "down_kernel_size" => value == 1,
        "global_pool" => value == "avg",
        "act_layer" => value == "relu",
        "norm_layer" => value == "batchnorm" || value == "batchnorm2d",
        _ => value.is_null() || value == false || value == "",
    };
    let arguments =
        config["model_args"].as_object().into_iter().flatten().map(|(key, value)| (&key[..], value));
    let mut settings = arguments.chain(config.get("global_pool").map(|value| ("global_pool", value)));
    settings.find(|(key, value)| !is_usual(key, value)).map(|(key, _)| key)
}
