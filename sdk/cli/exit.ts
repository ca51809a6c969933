export { EXIT_CODES as EXIT } from "../diff/conclusion";
