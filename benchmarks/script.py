"""What a user would write in place of each command, with polars, SciPy and scikit-network.

python script.py COMMAND EDGES LABELS OUT
"""

import sys

import numpy as np
import polars as pl
from scipy import sparse


def main(command: str, edges_path: str, labels_path: str, out: str) -> None:
    node = pl.Categorical(pl.Categories.random())
    edges = pl.read_csv(edges_path, schema_overrides={"source": node, "target": node})
    ids = pl.concat([edges["source"], edges["target"]]).unique()
    ids = ids.gather(ids.to_physical().arg_sort())
    ends = tuple(column.to_physical().to_numpy() for column in edges)
    matrix = sparse.csr_matrix((np.ones(len(edges), np.float32), ends), shape=(len(ids),) * 2)
    matrix = matrix.maximum(matrix.T)
    if command == "convert":
        sparse.save_npz(out, matrix, compressed=False)
        ids.to_frame().write_ipc(f"{out}.ids")
        return

    seeds = pl.read_csv(labels_path, schema_overrides={"node": node})
    rows, names = seeds["node"].to_physical().to_numpy(), seeds.to_series(1)
    classes, codes = names.unique().sort(), names.rank("dense").to_numpy().astype(int) - 1
    if command == "rank":
        from peers import ScipyRanks

        sets = [rows[codes == code] for code in range(len(classes))]
        best = ScipyRanks(sparse.csr_array(matrix))(sets, 8, 100)
        pl.DataFrame({"score": best.ravel()}).write_csv(out)
        return

    from sknetwork.classification import DiffusionClassifier

    labels = np.full(len(ids), -1)
    labels[rows] = codes
    if command == "evaluate":
        for fold in np.array_split(rows, 5):
            kept = labels.copy()
            kept[fold] = -1
            print((DiffusionClassifier().fit_predict(matrix, kept)[fold] == labels[fold]).mean())
        return
    model = DiffusionClassifier().fit(matrix, labels)
    confidence = model.predict_proba().max(axis=1)
    table = {"node": ids, "label": classes[model.labels_], "confidence": confidence}
    pl.DataFrame(table).write_csv(out)


if __name__ == "__main__":
    main(*sys.argv[1:])
