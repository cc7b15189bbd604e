"""Accuracy beside the usual jieba and scikit-learn recipe, on lines of a label, a tab and a text: accuracy.py FILE"""

import subprocess
import sys
import tempfile
from pathlib import Path

import jieba
from measure import ROOT
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.svm import LinearSVC

labels, texts = zip(*(line.split("\t", 1) for line in Path(sys.argv[1]).read_text().splitlines()), strict=True)

# The example reads class folders. The names keep the documents' order within a class, and so the folds.
with tempfile.TemporaryDirectory() as folder:
    for number, (label, text) in enumerate(zip(labels, texts, strict=True)):
        Path(folder, label).mkdir(exist_ok=True)
        Path(folder, label, f"{number:09}.txt").write_text(text)
    example = subprocess.check_output([sys.executable, ROOT / "python/examples/classify_and_cluster.py", folder])
    print("cipin's example,", example.decode().splitlines()[0])

labels, texts = zip(*sorted(zip(labels, texts, strict=True), key=lambda pair: pair[0]), strict=True)
cut = [" ".join(jieba.cut(text)) for text in texts]
for sublinear in [False, True]:
    matrix = TfidfVectorizer(sublinear_tf=sublinear).fit_transform(cut)
    scores = cross_val_score(LinearSVC(), matrix, labels, cv=StratifiedKFold(5, shuffle=True, random_state=0))
    print(f"jieba and scikit-learn, sublinear_tf={sublinear}, accuracy: {scores.mean():.3f}")
