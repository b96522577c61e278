"""Every supported kind of step, set up for the applicants' table."""

import numpy as np
from applicants import by_kind
from sklearn import preprocessing as prep
from sklearn.compose import ColumnTransformer, make_column_selector, make_column_transformer
from sklearn.feature_selection import SelectKBest, VarianceThreshold
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from sklearn.tree import DecisionTreeClassifier


def imputed(*steps):
    return by_kind([SimpleImputer(), *steps])


def bins(encode):
    return prep.KBinsDiscretizer(4, encode=encode, strategy="uniform")


def one_hot(**options):
    return prep.OneHotEncoder(**{"handle_unknown": "ignore"} | options)


STEPS = {
    "usual": by_kind,
    "min-max": lambda: imputed(prep.MinMaxScaler((-1, 2), clip=True)),
    "max-abs, robust": lambda: imputed(prep.MaxAbsScaler(), prep.RobustScaler()),
    "yeo-johnson": lambda: imputed(prep.PowerTransformer()),
    "box-cox": lambda: imputed(prep.PowerTransformer("box-cox")),
    "quantiles": lambda: imputed(prep.QuantileTransformer(n_quantiles=40)),
    "normal": lambda: imputed(
        prep.QuantileTransformer(n_quantiles=40, output_distribution="normal")
    ),
    "log": lambda: imputed(prep.FunctionTransformer(np.log), prep.StandardScaler()),
    "ordinal bins": lambda: imputed(prep.StandardScaler(), bins("ordinal")),
    "one-hot bins": lambda: imputed(bins("onehot")),
    "binarizer": lambda: imputed(prep.StandardScaler(), prep.Binarizer(threshold=0.1)),
    "indicators": lambda: by_kind([SimpleImputer(add_indicator=True), prep.StandardScaler()]),
    "union": lambda: by_kind([make_union(SimpleImputer(), MissingIndicator(features="all"))]),
    "closed labels": lambda: by_kind(labels=[prep.OneHotEncoder(drop="first")]),
    "infrequent": lambda: by_kind(
        labels=[one_hot(min_frequency=20, handle_unknown="infrequent_if_exist", drop="first")]
    ),
    "filled labels": lambda: by_kind(
        labels=[SimpleImputer(strategy="most_frequent", add_indicator=True), one_hot()]
    ),
    "ordinal": lambda: by_kind(
        labels=[
            prep.OrdinalEncoder(
                handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-2
            ),
            prep.StandardScaler(),
        ]
    ),
    "target": lambda: by_kind(labels=[prep.TargetEncoder(cv=3)]),
    "sparse": lambda: make_pipeline(
        by_kind([SimpleImputer()], sparse_threshold=1), prep.StandardScaler(with_mean=False)
    ),
    "weights": lambda: by_kind(transformer_weights={"num": -0.3, "cat": 2}, remainder="drop"),
    "selection": lambda: make_pipeline(by_kind(), VarianceThreshold(), SelectKBest(k=5)),
    "frames": lambda: make_pipeline(
        by_kind(labels=[one_hot(sparse_output=False)]),
        ColumnTransformer([("again", prep.MinMaxScaler(), ["num__age"])], remainder="passthrough"),
    ).set_output(transform="pandas"),
    "selectors": lambda: make_column_transformer(
        (SimpleImputer(), make_column_selector(dtype_include="floating")),
        (one_hot(), slice("job", "job")),
        (one_hot(drop="if_binary"), [False] * 5 + [True]),
        ("passthrough", [-3]),
    ),
}
FINALS = {
    "linear": lambda: LogisticRegression(max_iter=500),
    "tree": lambda: DecisionTreeClassifier(max_depth=6, random_state=0),
}
