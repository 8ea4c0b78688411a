//! The methods that can be trained.

use brittle_transfer_spec::catalog::METHODS;

/// A method of the catalogue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Method {
    Logistic,
    Network(NetworkMethod),
}

/// A way to train the MLP.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum NetworkMethod {
    Plain,
    GroupDro,
    Coral,
    Irm,
    Mixup,
    PseudoDomains,
    DspReg,
}

/// The id and the method of each entry of the catalogue. An entry that is added there, and not here, makes
/// this array the wrong length, which does not compile.
const IMPLEMENTED: [(&str, Method); METHODS.len()] = [
    (LOGISTIC, Method::Logistic),
    ("mlp", Method::Network(NetworkMethod::Plain)),
    ("group-dro", Method::Network(NetworkMethod::GroupDro)),
    ("coral", Method::Network(NetworkMethod::Coral)),
    ("irm", Method::Network(NetworkMethod::Irm)),
    ("mixup", Method::Network(NetworkMethod::Mixup)),
    ("pseudo-domains", Method::Network(NetworkMethod::PseudoDomains)),
    ("dsp-reg", Method::Network(NetworkMethod::DspReg)),
];

/// The id of the one method that draws no random numbers.
pub(crate) const LOGISTIC: &str = "logistic";

impl Method {
    /// # Panics
    /// If the id is not in the catalogue. A study is checked against that before it runs.
    pub fn with_id(id: &str) -> Self {
        let entry = IMPLEMENTED.into_iter().find(|&(implemented, _)| implemented == id);
        entry.unwrap_or_else(|| panic!("the method {id} has no implementation")).1
    }
}
