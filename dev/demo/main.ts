// npm run demo: a tour of the library, on a local cluster that is thrown away afterwards.
import { script } from "../process";
import { playTour } from "./tour";

const TIME_TO_READ_MS = 3000;

script(() => playTour(process.stdout.isTTY ? TIME_TO_READ_MS : 0));
