//! The precisions at which a model can run.

use serde::{Deserialize, Serialize};

/// How finely a model's weights are kept, and how they are multiplied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Precision {
    /// As published, with arithmetic in 32-bit floats.
    #[default]
    Exact,
    /// Most weights in 8 bits, by the recipe in `brittle_cpu::checkpoint`, and the same arithmetic.
    Int8,
    /// The weights of `Int8`. A CPU also rounds each layer's inputs, and multiplies in integers.
    Fast,
    /// Most weights in 4 bits, and the arithmetic of `Fast`.
    Int4,
}

impl Precision {
    /// Every precision, the coarsest first.
    pub const ALL: [Self; 4] = [Self::Int4, Self::Fast, Self::Int8, Self::Exact];

    /// The name in links and on the command line.
    pub fn id(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Int8 => "int8",
            Self::Fast => "fast",
            Self::Int4 => "int4",
        }
    }

    /// Its name on a control.
    pub fn label(self) -> &'static str {
        match self {
            Self::Exact => "Exact",
            Self::Int8 => "8-bit",
            Self::Fast => "Fast",
            Self::Int4 => "4-bit",
        }
    }

    /// What follows a model's name.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Exact => "",
            Self::Int8 => " (8-bit)",
            Self::Fast => " (fast)",
            Self::Int4 => " (4-bit)",
        }
    }

    /// One or two sentences on what it means.
    pub fn help(self) -> &'static str {
        match self {
            Self::Exact => "The weights as published. Scores match PyTorch’s.",
            Self::Int8 => {
                "Rounded weights are smaller, and change a few answers. For a paper, use exact ones."
            }
            Self::Fast => "Integer arithmetic changes a few answers. For a paper, use exact weights.",
            Self::Int4 => "For a model that would not fit otherwise. It changes many answers.",
        }
    }

    /// The precision of the files that hold its weights.
    pub fn of_weights(self) -> Self {
        if self == Self::Fast { Self::Int8 } else { self }
    }

    /// Whether a CPU rounds each layer's inputs, and multiplies in integers.
    pub fn rounds_inputs(self) -> bool {
        matches!(self, Self::Fast | Self::Int4)
    }

    /// The precision at which a page opens a model. It is `Fast` only where that has been measured to change
    /// few answers: see `docs/reference/performance.md`.
    pub fn usual_for(model_id: &str) -> Self {
        match model_id {
            "google/flan-t5-small"
            | "google/flan-t5-base"
            | "openai-community/gpt2"
            | "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
            | "timm/resnet18.a1_in1k"
            | "timm/resnet50.a1_in1k"
            | "google/vit-base-patch16-224" => Self::Fast,
            "HuggingFaceTB/SmolLM2-1.7B-Instruct" => Self::Int4,
            _ => Self::Exact,
        }
    }

    /// Whether the weights are as published.
    pub fn is_exact(&self) -> bool {
        *self == Self::Exact
    }
}
