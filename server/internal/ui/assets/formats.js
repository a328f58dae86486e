// The schema formats, as the registry describes them. The page knows none by itself.

import { call } from "./api.js";

/** It is empty until loadFormats has finished. @type {Format[]} */
export let formats = [];

/** Asks the registry for its formats, unless an earlier view has. @returns {Promise<void>} */
export async function loadFormats() {
  if (formats.length === 0) formats = await call("GET", "ext/v1/formats");
}

/** @param {string} schemaType @returns {Format | undefined} */
export const formatOf = (schemaType) => formats.find((format) => format.schemaType === schemaType);

/** The name that people use for a format. @param {string} schemaType @returns {string} */
export const formatName = (schemaType) => formatOf(schemaType)?.title ?? schemaType;
