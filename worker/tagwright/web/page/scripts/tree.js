// Tags that are paths, arranged under one another.

import { levels, separatorOf } from "./spelling.js";

// Each row gets `children` and its `name` below its parent. One whose parent is not listed is a root, with no `name`.
export function tree(tagger, rows) {
  const nodes = new Map(rows.map((row) => [row.tag, { ...row, children: [] }]));
  return [...nodes.values()].filter((node) => {
    const path = levels(tagger, node.tag);
    const parent = path.length > 1 && nodes.get(path.slice(0, -1).join(separatorOf(tagger)));
    if (parent) parent.children.push(Object.assign(node, { name: path.at(-1) }));
    return !parent;
  });
}

export const branch = (node) => [node, ...node.children.flatMap(branch)];
