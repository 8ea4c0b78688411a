//! ResNet with basic or bottleneck blocks, under timm's names or transformers'. Its depths and widths are
//! read from the checkpoint.

use brittle_eval::probe::FEATURES;
use burn::tensor::Tensor;
use serde::Deserialize;

use super::Seeing;
use super::convolution::{Convolution, Maps};
use super::layers::linear;
use crate::files::ModelFiles;
use crate::kernels::{Linear, pool};
use crate::taps::Tap;
use crate::weights::Weights;
use crate::{Error, Result};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Config {
    /// timm has none.
    model_type: Option<String>,
    hidden_act: Option<String>,
    depths: Option<Vec<usize>>,
    downsample_in_first_stage: bool,
    downsample_in_bottleneck: bool,
}

/// The names of a convolution and its batch normalisation.
type Names = [String; 2];

impl Config {
    fn stem(&self) -> Names {
        self.names(["conv1", "bn1"].map(String::from), "resnet.embedder.embedder".into())
    }

    /// Those of a block's convolution at `index`, or else of its shortcut.
    fn in_block(&self, stage: usize, block: usize, index: Option<usize>) -> Names {
        let (timm, own) =
            (format!("layer{}.{block}", stage + 1), format!("resnet.encoder.stages.{stage}.layers.{block}"));
        match index {
            Some(index) => self.names(
                ["conv", "bn"].map(|kind| format!("{timm}.{kind}{}", index + 1)),
                format!("{own}.layer.{index}"),
            ),
            None => {
                self.names([0, 1].map(|part| format!("{timm}.downsample.{part}")), format!("{own}.shortcut"))
            }
        }
    }

    fn names(&self, timm: Names, own: String) -> Names {
        if self.model_type.is_none() {
            timm
        } else {
            ["convolution", "normalization"].map(|part| format!("{own}.{part}"))
        }
    }
}

struct Block {
    /// At least one.
    path: Vec<Convolution>,
    shortcut: Option<Convolution>,
}

pub(super) struct ResNet {
    stem: Convolution,
    stages: Vec<Vec<Block>>,
    head: Linear,
}

impl ResNet {
    pub async fn load(
        config: Config,
        classes: usize,
        weights: &Weights<'_, impl ModelFiles>,
    ) -> Result<Self> {
        if config.hidden_act.as_ref().is_some_and(|name| name != "relu") {
            return Err(Error::unsupported("it is a ResNet without ReLU"));
        }
        let load =
            async |[name, norm]: Names, sizes| Convolution::load(weights, &name, Some(&norm), sizes).await;
        let has =
            |stage, block, index| weights.has(&format!("{}.weight", config.in_block(stage, block, index)[0]));
        let stem = load(config.stem(), [3, 2]).await?;
        let (mut stages, mut width) = (Vec::new(), stem.outputs);
        for stage in (0..).take_while(|&stage| stage == 0 || has(stage, 0, Some(0))) {
            let mut blocks = Vec::new();
            for block in (0..).take_while(|&block| block == 0 || has(stage, block, Some(0))) {
                let stride = 1 + usize::from(block == 0 && (stage > 0 || config.downsample_in_first_stage));
                let is_bottleneck = has(stage, block, Some(2));
                let strided = usize::from(is_bottleneck && !config.downsample_in_bottleneck);
                let (mut path, inputs) = (Vec::new(), width);
                for index in 0..2 + usize::from(is_bottleneck) {
                    let names = config.in_block(stage, block, Some(index));
                    path.push(load(names, [width, if index == strided { stride } else { 1 }]).await?);
                    width = path[index].outputs;
                }
                let shortcut = match has(stage, block, None) || (inputs, stride) != (width, 1) {
                    true => Some(load(config.in_block(stage, block, None), [inputs, stride]).await?),
                    false => None,
                };
                if shortcut.as_ref().is_some_and(|shortcut| shortcut.outputs != width) {
                    return Err(Error::unsupported("a shortcut does not fit its block"));
                }
                blocks.push(Block { path, shortcut });
            }
            stages.push(blocks);
        }
        if config.depths.as_ref().is_some_and(|depths| stages.iter().map(Vec::len).ne(depths.iter().copied()))
        {
            return Err(Error::unsupported("its blocks are not those of its config.json"));
        }
        let head = if config.model_type.is_none() { "fc" } else { "classifier.1" };
        Ok(Self { stem, stages, head: linear(weights, &[(head, classes)], width).await? })
    }
}

impl Block {
    fn forward(&self, x: Maps) -> Maps {
        let (last, others) = self.path.split_last().expect("a block has a convolution");
        let inner = others.iter().fold(x.clone(), |x, layer| layer.forward(&x, None, true));
        let residual = self.shortcut.as_ref().map(|layer| layer.forward(&x, None, false));
        last.forward(&inner, Some(residual.as_ref().unwrap_or(&x)), true)
    }
}

impl Seeing for ResNet {
    fn logits(&self, pixels: Tensor<2>, side: usize, tap: &mut Tap) -> Tensor<2> {
        let x = self.stem.forward(&Maps { values: pixels, side }, None, true);
        let window = x.window(3, 2);
        let mut x = Maps { values: pool(&x.values, window, true), side: window.out_side() };
        for (index, blocks) in self.stages.iter().enumerate() {
            x = blocks.iter().fold(x, |x, block| block.forward(x));
            x.values = tap(&format!("stage.{index}"), x.values);
        }
        self.head.forward(&tap(FEATURES, pool(&x.values, x.window(x.side, x.side), false)))
    }

    fn last_map(&self) -> String {
        format!("stage.{}", self.stages.len() - 1)
    }

    fn widest(&self, side: usize) -> usize {
        let first = self.stages[0][0].path.last().map_or(0, |layer| layer.outputs);
        (side.div_ceil(2).pow(2) * self.stem.outputs)
            .max(side.div_ceil(4).pow(2) * first)
            .max(3 * side * side)
    }
}
