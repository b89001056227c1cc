import type { Schema } from "../store/store.ts";

export const runsSchema: Schema = { feature: "runs", migrations: [] };
