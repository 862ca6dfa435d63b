import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.datasets import load_iris

import neurochaos
from neurochaos import plots


def texts(labels):
    return [label.get_text() for label in labels]


def test_plots_show_the_models_own_figures():
    X, y = load_iris(return_X_y=True)
    model = neurochaos.NeurochaosClassifier().fit(X[::10], y[::10])
    dots = plots.class_map(model, X, ax=Figure().subplots()).collections[0]
    assert len(dots.get_offsets()) == 150
    bars = plots.class_counts(model, X, Figure().subplots()).patches
    assert [bar.get_width() for bar in bars] == sorted(np.bincount(model.predict(X)), reverse=True)
    top = plots.importances(model, Figure().subplots()).get_yticklabels()[0]
    assert top.get_text() == f"x{model.feature_importances_.argmax()}"


def test_long_names_stay_apart_and_keep_their_joiners():
    X, y = load_iris(return_X_y=True)
    start, end = "Intensity_MeanIntensity_Nucleus_", "_after_the_background_was_removed"
    names = [f"{start}Corrected_GFP", f"{start}GFP{end}", f"{start}RFP{end}", "می\u200cرود"]
    model = neurochaos.NeurochaosClassifier().fit(pd.DataFrame(X, columns=names)[::10], y[::10])
    shown = texts(plots.importances(model, Figure().subplots()).get_yticklabels())
    assert set(names[1:]) < set(shown) and any(text.endswith("_GFP") for text in shown)


def test_plots_of_many_classes_keep_a_legend_and_say_what_they_leave_out():
    X = load_iris().data
    model = neurochaos.NeurochaosClassifier().fit(X[::5], np.arange(30))
    legend = plots.class_map(model, X, ax=Figure().subplots()).get_legend()
    assert texts(legend.get_texts())[:30] == list(map(str, range(30)))
    looks = {(mark.get_marker(), str(mark.get_mfc())) for mark in legend.legend_handles[:30]}
    assert len(looks) == 30
    assert plots.class_counts(model, X, Figure().subplots()).get_xlabel() == "the 20 largest of 30"
