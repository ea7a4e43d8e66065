import { App } from "./app";
import { followFeed } from "./feed";

followFeed(new App());
