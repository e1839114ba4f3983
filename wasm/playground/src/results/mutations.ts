// What mutating policies changed, as a difference.

import type { Mutation } from "kcel";
import { type Child, el } from "../dom.ts";
import { indented, list, place, type Reveal } from "./parts.ts";

export function differences(mutations: Mutation[], reveal: Reveal): Child {
  const difference = ({ name, binding, span, changes }: Mutation) =>
    el(
      "li.problem.mutation",
      el("div.meta", el("span.severity", "mutation"), place(span, reveal)),
      el("p.message", `Changed by policy '${name}' with binding '${binding}'`),
      list("ul.block.difference", changes, ({ field, before, after }) =>
        el("li", side("del.bad", "-", field, before), side("ins.good", "+", field, after)),
      ),
    );
  return mutations.length > 0 && list("ul.problems", mutations, difference);
}

function side(name: string, sign: string, field: string, json: string | undefined): Child {
  return json && el(name, `${field}: ${indented(json)}`.replace(/^/gm, `${sign} `));
}
