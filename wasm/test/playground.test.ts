import assert from "node:assert/strict";
import { gunzipSync } from "node:zlib";
import { choose, details, editor, headline, link, underlined, write } from "./browser.js";
import { onPage, site } from "./page.js";
import { read } from "./support.js";

/** Links like this one are out in the world. Never change it. */
const VERSION_1 =
  "#v1=q1bKzU9JVbJSSq0oKEotLs7Mz1PSUSpKzUlNLAYJG-oZGwMFUitKUvNAksVKVmmJOcWpOsgarJTSi1JTSzLz0hW0FdQVPszv6VUHaipLLMpMTMpJLUZSYKWQcXhlTk6-Ui0A";

/** The same for a policy, which says what it was asked. */
const VERSION_1_POLICY =
  "#v1=rVJNb8IwDP0rUS7ABEXdpGnKjX1o2oVNHLgQDqE1EGiTLkkRqOp_n9NQPrRJu3Cz33Psl2dXNNcpUEYLncnkQPvUQAbCeiiOHh4RgL0DZaVWlrKlyCxgTZkBZlQUcgrGc4yINJfWhwZW0jojHMbR9slGUg93MVdbqVJGpiKTKXJqNWoffDWjucrBCaQEI5USOTACyVrXXNkCEsYVIblwyfoFhWB3qZxtQEIMWF2aBCZeFSOzCmW9G10WPuH0jtN5n5ylXqK6gCD0Emz7HbGhR-u5n7U7ivf1Ph8Q2BdYHhzgtLGH0yArR1ys4O2qYmbguwTrotNkPy9AtlxMjqPPYGnBfKilbgJvyx_UqvnsLEbtaA1a29VZ-rnYQIJN0bxIxb0zdY3Po42WqtshnZ4XPhgMuLrlWp-RRvSf7ZIq3N_4xPQvzB4l7YpeQR3m-AjPMvwDj7C6lAt7kRcZRInOUV2fBHVj7dC3XwpEja6E8Spm5L6ufd8svWXTODRtt42tMcVNt0eGgHXClRZhv1DMNxrjsNPALpfY0gCtfwA";

onPage(
  "an expression is evaluated and explained, with the small module alone",
  "",
  async (page, requests) => {
    assert.equal(await headline(page), "false bool");
    assert.match(await details(page), /at index 1/);
    assert.equal(
      await write(page, "expression", "9007199254740992 + size(ceiling)"),
      "Evaluated int",
    );
    assert.match(await details(page), /9007199254740995/);
    assert.deepEqual(
      requests.flatMap((url) => /(\w+)_bg.*\.wasm/.exec(url)?.[1] ?? []),
      ["expressions"],
    );
  },
);

onPage("errors are underlined in place", "", async (page) => {
  assert.equal(await write(page, "expression", "'😀' + celing"), "Does not compile");
  assert.equal(await underlined(page, "expression"), "celing");
  assert.equal(await write(page, "expression", "1 + 2 / (3 - 3)"), "Evaluation failed");
  assert.equal(await underlined(page, "expression"), "2 / (3 - 3)");
  await write(page, "expression", "1");
  assert.equal(await underlined(page, "expression"), "");
});

onPage("a CRD judges an object, and shows each rule's cost", "", async (page) => {
  await choose(page, "CRD or rule set");
  assert.equal(await headline(page), "Denied 422 Invalid");
  assert.equal(await underlined(page, "object"), "steps");
  const costs = await page.locator(".costs > li").allInnerTexts();
  assert.equal(costs.filter((row) => /Estimated\s+\d.*Actual\s+\d/s.test(row)).length, 3);
  const crd = read("examples/quickstart/crd.yaml");
  await write(page, "rules", crd);
  assert.match(await write(page, "object", read("examples/quickstart/good.yaml")), /^Allowed/);
  await write(page, "rules", crd.replace("self.maxReplicas", "self.most"));
  await page
    .getByRole("button", { name: /^rules:\d+$/ })
    .first()
    .click();
  await editor(page, "rules").locator(".cm-lintRange-error").first().waitFor();
  assert.match(await underlined(page, "rules"), /most$/);
});

onPage("a policy sees the request", "", async (page) => {
  await choose(page, "Policy", "Who may delete");
  assert.equal(await headline(page), "Denied 403 Forbidden");
  await page.getByLabel("Groups").fill("developers, sre");
  assert.match(await headline(page), /^Allowed/);
});

onPage("completion and hover know the schema", "", async (page) => {
  await choose(page, "CRD or rule set");
  await headline(page);
  await editor(page, "rules").getByText("self.min <= self.max").click();
  await page.keyboard.press("End");
  await page.keyboard.type(" && self.st");
  assert.match(
    await page.getByRole("option", { selected: true, name: /steps/ }).innerText(),
    /list\(/,
  );
  await page.getByRole("option", { name: /^steps/ }).click();
  await page.keyboard.type(" != []");
  await editor(page, "rules").getByText("&& self.steps != []").waitFor();
  await editor(page, "rules").getByText(".add", { exact: true }).hover();
  assert.equal(await page.locator(".hover .type").innerText(), "int");
});

onPage("the release and the additions select the libraries", "", async (page) => {
  assert.equal(await write(page, "expression", "[1].isUnique()"), "true bool");
  await page.getByLabel("kcel's additions").uncheck();
  assert.equal(await headline(page), "Does not compile");
  assert.equal(await write(page, "expression", "[1].sort() == [1]"), "true bool");
  await page.getByLabel("Kubernetes").selectOption("1.31");
  assert.equal(await headline(page), "Does not compile");
});

onPage("every example shows what it is there for", "", async (page) => {
  const expected: Record<string, Record<string, RegExp>> = {
    Expression: {
      "Memory limits": /^false/,
      "Port names": /^Evaluated.*must not begin or end with a hyphen/s,
      "Path cleaning": /\["\/etc\/shadow", "\/var\/database"\]/,
      "Duplicate detection": /\[3\]/,
      "Addresses and URLs": /\["https:\/\/10.20.4.7:8443\/healthz"\]/,
      "Optional fields": /no such key: replicas/,
    },
    "CRD or rule set": {
      "Rules across fields": /^Denied.*may not add more than max/s,
      "An update": /^Denied.*cannot shrink/s,
      "Over the cost budget": /^The server would refuse.*maxItems/s,
      "Port names and duplicates": /^Denied.*no more than 15.*ports\[2\].port: Duplicate/s,
      "Path cleaning in a rule set": /^Denied.*share a path.*must lie in/s,
      PersistentVolume:
        /^Denied.*storage team.*ReadWriteOncePod with other.*must not contain '..'/s,
    },
    Policy: {
      "Trusted images": /^Denied 403.*cache:latest/s,
      Parameters: /^Allowed 1 warning.*at most 5 replicas/s,
      "Who may delete": /^Denied 403.*only the sre group/s,
      "A mutation": /^Allowed.*mirror-and-floor.*- spec.replicas: 1\s*\+ spec.replicas: 2/s,
    },
  };
  for (const [mode, examples] of Object.entries(expected)) {
    await choose(page, mode);
    const offered = await page.locator("#example option:not([hidden])").allTextContents();
    assert.deepEqual(offered, Object.keys(examples));
    for (const [title, pattern] of Object.entries(examples)) {
      await choose(page, mode, title);
      assert.match(`${await headline(page)}\n${await details(page)}`, pattern);
    }
  }
});

onPage(
  "a share link carries the state",
  "",
  async (page) => {
    await choose(page, "Policy", "Who may delete");
    await page.getByLabel("Kubernetes").selectOption("1.36");
    await page.getByLabel("kcel's additions").uncheck();
    await page.getByLabel("User").fill("zoë 😀");
    await page.getByRole("button", { name: "Share" }).click();
    await page.getByText("Link copied").waitFor();
    const other = await page.context().newPage();
    await other.goto(await page.evaluate(() => navigator.clipboard.readText()));
    assert.equal(await headline(other), "Denied 403 Forbidden");
    assert.equal(await other.getByLabel("Example").inputValue(), "Who may delete");
    assert.equal(await other.getByLabel("Kubernetes").inputValue(), "1.36");
    assert.equal(await other.getByLabel("kcel's additions").isChecked(), false);
    assert.equal(await other.getByLabel("User").inputValue(), "zoë 😀");
  },
  { permissions: ["clipboard-read", "clipboard-write"] },
);

onPage("a link of version 1 opens", VERSION_1, async (page) => {
  assert.match(await details(page), /"héllo 🌍"/);
  assert.equal(await page.getByLabel("Kubernetes").inputValue(), "1.33");
  assert.equal(await page.getByLabel("kcel's additions").isChecked(), false);
});

onPage("a link of version 1 carries a request", VERSION_1_POLICY, async (page) => {
  assert.match(await details(page), /denied request: UPDATE status jo sre 1 2/);
});

onPage("a bad link is named, and the page still works", "", async (page) => {
  const links: [string, string][] = [
    [VERSION_1.slice(0, -20), "cut short"],
    ["#v3=abc", "version 3"],
    [link({ mode: "other" }), "damaged"],
    [link({ expression: " ".repeat(5 << 20) }), "more than 4 MiB"],
  ];
  for (const [fragment, reason] of links) {
    await page.goto(site.url + fragment);
    await page.getByRole("alert").getByText(reason).waitFor();
    assert.equal(await headline(page), "false bool");
  }
});

onPage("the notice of a damaged link stays until it is dismissed", null, async (page) => {
  await page.clock.install();
  await page.goto(site.url + VERSION_1.slice(0, -20));
  await headline(page);
  await page.clock.fastForward("10:00");
  await write(page, "expression", "1");
  assert.match(await page.getByRole("alert").innerText(), /cut short.*not its content/);
  await page.getByRole("button", { name: "Dismiss" }).click();
  assert.equal(await page.locator(".banner").innerText(), "");
});

onPage("a new link with one changed character opens as nothing else", "", async (page) => {
  await write(page, "expression", "1234567890 + 987654321");
  await page.waitForURL(/#v2=/);
  const [version, payload = ""] = new URL(page.url()).hash.split("=");
  const json = gunzipSync(Buffer.from(payload, "base64url")).toString();
  assert.equal(JSON.parse(json).expression, "1234567890 + 987654321");
  // Past gzip's header, which holds no content, and before the last character's spare bits.
  for (let place = 14; place < payload.length - 1; place += 9) {
    const other = payload[place] === "A" ? "B" : "A";
    const changed = payload.slice(0, place) + other + payload.slice(place + 1);
    await page.goto(`${site.url}${version}=${changed}`);
    await page.getByRole("alert").getByText("damaged").waitFor();
    assert.equal(await editor(page, "expression").innerText(), "1234567890 + 987654321");
    await page.getByRole("button", { name: "Dismiss" }).click();
  }
});

onPage("an explanation shows only what was written", "", async (page) => {
  const steps = async (expression: string) => {
    await write(page, "expression", expression);
    return page.locator(".steps p").allInnerTexts();
  };
  const filtered = await steps("[{'a': 1}, {'a': 1}, {}].filter(c, c.a == 1)");
  assert.ok(filtered.includes("at index 2: c = {}"));
  for (const macro of [
    "[2, 1, 1 + 1].sortBy(x, -x)",
    "[2, 1, 1 + 1].isUniqueBy(x, -x)",
    "optional.of(1).optMap(x, x + 1)",
  ]) {
    assert.equal((await steps(macro)).filter((step) => step.startsWith(macro)).length, 1, macro);
  }
});

onPage("a variable that YAML renames gets a hint", "", async (page) => {
  await write(page, "variables", "x: 1\ny: 2");
  assert.equal(await write(page, "expression", "x + y"), "Does not compile");
  assert.match(await details(page), /the key y becomes "true".*quotes/s);
  assert.equal(await underlined(page, "variables", "info"), "y");
  assert.equal(await write(page, "variables", "x: 1\n'y': 2"), "Evaluated int");
});

const MARKUP = "<img id=injected src=x>";
const WITH_MARKUP = {
  "a value": { expression: `'${MARKUP}'` },
  "an error": { expression: `{'a': 1}['${MARKUP}']` },
  "the release": { expression: "1", release: MARKUP },
  "a rule's message": {
    mode: "schema",
    rules: read("examples/quickstart/crd.yaml").replace("must not be above maxReplicas", MARKUP),
    object: read("examples/quickstart/bad.yaml"),
  },
};
for (const [place, state] of Object.entries(WITH_MARKUP)) {
  onPage(`markup stays text in ${place}`, link(state), async (page) => {
    assert.ok((await details(page)).includes(MARKUP));
    assert.equal(await page.locator("#injected").count(), 0);
  });
}

onPage("the keyboard reaches every control, and each has a name", "", async (page) => {
  const reached = [];
  for (let presses = 0; presses < 8; presses++) {
    await page.keyboard.press("Tab");
    reached.push(/"(.*?)"/.exec(await page.locator(":focus").ariaSnapshot())?.[1]);
  }
  const bars = ["Expression", "Dark theme", "Share", "Example", "Kubernetes", "kcel's additions"];
  assert.deepEqual(reached, [...bars, "Expression", "Variables"]);
});

onPage(
  "the theme follows the system until it is chosen",
  "",
  async (page) => {
    const isDark = () =>
      page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) < 99);
    assert.equal(await isDark(), true);
    await page.getByRole("button", { name: "Dark theme" }).click();
    await page.reload();
    await headline(page);
    assert.equal(await isDark(), false);
  },
  { colorScheme: "dark" },
);
