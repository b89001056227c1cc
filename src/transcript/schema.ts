import type { Schema } from "../store/store.ts";

export const transcriptSchema: Schema = { feature: "transcript", migrations: [] };
