"""From a folder of class folders to a classifier, and to clusters with their top words.

python classify_and_cluster.py CORPUS
"""

import sys

import cipin
from sklearn.cluster import KMeans
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.svm import LinearSVC

result = cipin.count(sys.argv[1])
matrix, terms = result.vectors(sublinear=True, stop_words="zh")
labels = result.documents()["label"].to_pylist()
labelled = [doc for doc, label in enumerate(labels) if label is not None]
matrix, labels = matrix[labelled], [labels[doc] for doc in labelled]

folds = StratifiedKFold(5, shuffle=True, random_state=0)
print(f"accuracy: {cross_val_score(LinearSVC(), matrix, labels, cv=folds).mean():.3f}")

clusters = KMeans(len(set(labels)), n_init=10, random_state=0).fit(matrix)
for number, centre in enumerate(clusters.cluster_centers_):
    words = " ".join(terms[column] for column in centre.argsort()[::-1][:8])
    print(f"cluster {number}, {(clusters.labels_ == number).sum()} documents: {words}")
