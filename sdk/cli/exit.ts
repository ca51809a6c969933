export { EXIT_CODES as EXIT } from "../run/conclusion";
