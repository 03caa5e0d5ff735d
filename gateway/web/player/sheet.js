// The operator's panel draws sheets too, so the code is among what both listeners serve.

export { sheetElement } from "../common/sheet.js";
