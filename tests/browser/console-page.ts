import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser, Locator, Page } from "playwright-core";
import { ROOT } from "../support/command";
import { projectWith } from "../support/project";
import { launchChromium, startDev, type Dev } from "./support";

export const SETUP = "bedrock-stages.local.ts";

export const shows = (where: Page | Locator, text: string | RegExp) =>
  where.getByText(text).filter({ visible: true }).first().waitFor();

let browser: Browser | undefined;
let started: Promise<unknown> | undefined;
const served = new Set<ConsolePage>();
after(() => Promise.all([browser?.close(), ...[...served].map(({ dev }) => dev?.stop())]));

/** All at once, since starting is most of what these tests cost. */
function startAll(): Promise<unknown> {
  return (started ??= Promise.all([
    launchChromium().then((launched) => (browser = launched)),
    ...[...served].map((each) => each.serve()),
  ]));
}

/** One `dev` for all the tests of a project, and a new page for each. */
export class ConsolePage {
  folder: string;
  dev: Dev;
  page: Page;
  /** The frames that the page sent and received, by the path of their socket. */
  frames: Record<string, any[]>;
  private errors: string[];

  constructor(
    private readonly project: string,
    private readonly agent: string,
  ) {}

  /** Call it inside a `describe`. */
  forEachTest(onPage: (page: Page) => void): void {
    served.add(this);
    const close = (title: string) => this.close(title);
    beforeEach(async () => onPage(await this.open()));
    afterEach(function () {
      return close(this.currentTest!.title);
    });
  }

  source = (name: string) =>
    readFileSync(join(__dirname, this.project, name), "utf8").replaceAll("../../..", ROOT);
  write = (file: string, text: string) => writeFileSync(join(this.folder, file), text);
  /** Lets a model call that was told to wait go on. */
  release = (gate = "first") => this.write(`.gates/${gate}`, "");
  box = () => this.page.getByRole("textbox", { name: "Message" });
  button = (name: string) => this.page.getByRole("button", { name });
  timeline = () => this.page.getByRole("region", { name: "Timeline" });
  rows = () => this.timeline().locator(".name").allTextContents();
  sent = (type: string) => (this.frames["/chat"] ?? []).filter((frame) => frame.type === type);

  /** Whether its top is on the screen, and neither scrolled out of its pane nor covered. */
  isInView = (locator: Locator) =>
    locator.evaluate((element) => {
      const { left, top, width } = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(left + width / 2, top + 5));
    });

  async serve(): Promise<void> {
    this.folder = projectWith({ "index.ts": this.source("index.ts"), [SETUP]: this.source(SETUP) });
    this.dev = await startDev(this.folder, "--agent", this.agent);
  }

  private async open(): Promise<Page> {
    await startAll();
    rmSync(join(this.folder, ".gates"), { force: true, recursive: true });
    mkdirSync(join(this.folder, ".gates"));
    const [errors, frames] = ([this.errors, this.frames] = [[], {}] as [string[], Record<string, any[]>]);
    const page = (this.page = await browser!.newPage({ viewport: { width: 1280, height: 900 } }));
    // A reload evaluates the whole program again.
    page.setDefaultTimeout(Number(process.env.PATIENCE ?? 90_000));
    page.on("pageerror", ({ message }) => errors.push(message));
    page.on("console", (entry) => /Security Policy/.test(entry.text()) && errors.push(entry.text()));
    page.on(
      "request",
      (request) => request.url().startsWith("http://127.0.0.1:") || errors.push(request.url()),
    );
    page.on("websocket", (socket) => {
      const keep = ({ payload }) => (frames[new URL(socket.url()).pathname] ??= []).push(JSON.parse(payload));
      socket.on("framesent", keep).on("framereceived", keep);
    });
    await page.goto(this.dev.url);
    await shows(page, `${this.agent} (`);
    return page;
  }

  private async close(title: string): Promise<void> {
    const { SCREENSHOTS } = process.env;
    if (SCREENSHOTS)
      await this.page.screenshot({ path: join(SCREENSHOTS, `${title.replace(/\W+/g, "-")}.png`) });
    await this.page.close();
    assert.deepEqual(this.errors, []);
  }
}

/** On Converse, with streaming, pauses and a guardrail's stub. */
export const desk = new ConsolePage("desk", "desk");
