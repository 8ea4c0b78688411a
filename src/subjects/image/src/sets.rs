//! Sets of images on the Hugging Face Hub, which are read at run time and never shipped.

use brittle_base::data::hub::HubSet;

/// The sets that the page and the command offer by name.
pub static HUB_SETS: [HubSet; 4] = [
    HubSet {
        id: "imagenette",
        label: "Imagenette",
        help: "Photos of ten easy ImageNet classes, picked by Jeremy Howard from Deng et al. (2009). The \
               validation split at 160 pixels, most of which ImageNet models were trained on.",
        path: "frgfm/imagenette@refs%2Fconvert%2Fparquet/160px/validation/0000.parquet",
    },
    HubSet {
        id: "cifar10",
        label: "CIFAR-10",
        help: "Photos of 32 pixels in ten classes, collected by Krizhevsky, Nair and Hinton (2009). The \
               test split. ImageNet has no deer, so antelopes stand in.",
        path: "uoft-cs/cifar10@0b2714987fa478483af9968de7c934580d0bb9a2/\
               plain_text/test-00000-of-00001.parquet",
    },
    HubSet {
        id: "mnist",
        label: "MNIST",
        help: "Handwritten digits from NIST, prepared by LeCun, Cortes and Burges (1998). The test split. \
               ImageNet has no digits, so use the small CNN.",
        path: "ylecun/mnist@77f3279092a1c1579b2250db8eafed0ad422088c/mnist/test-00000-of-00001.parquet",
    },
    HubSet {
        id: "fashion-mnist",
        label: "Fashion-MNIST",
        help: "Small grey photos of clothes from Zalando, by Xiao, Rasul and Vollgraf (2017). The test \
               split. ImageNet’s classes fit it loosely, so prefer the small CNN.",
        path: "zalando-datasets/fashion_mnist/fashion_mnist/test-00000-of-00001.parquet",
    },
];
