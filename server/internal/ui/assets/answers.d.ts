// The answers of the API, as far as the page reads them.

interface Format { schemaType: string; title: string; starter: string }

interface Reference { name: string; subject: string; version: number }
interface Metadata { properties?: Record<string, string>; tags?: Record<string, string[]>; sensitive?: string[] }
interface Rule { name: string; kind?: string; mode?: string; type?: string; expr?: string; doc?: string; tags?: string[]; disabled: boolean }
interface RuleSet { migrationRules?: Rule[]; domainRules?: Rule[]; encodingRules?: Rule[] }
interface Content { schemaType: string; schema: string; references?: Reference[]; metadata?: Metadata; ruleSet?: RuleSet }
interface Schema extends Content { subject: string; version: number; id: number; guid: string; ts: number; deleted: boolean }

interface Hit { subject: string; version: number; id: number; schemaType: string; time: string; deleted?: boolean; fields?: string[]; tags?: string[] }
interface SearchPage { hits: Hit[]; cursor: string; more: boolean }

interface Members { records?: number[]; symbols?: string[]; moreSymbols?: number }
interface Field extends Members {
  name: string; type: string; number?: number; optional?: boolean; default?: string; doc?: string; aliases?: string[]; tags?: string[];
}
interface RecordType { name: string; doc?: string; tags?: string[]; imported?: boolean; fields: Field[] }
interface Fields { root: string; members: Members; records: RecordType[]; truncated?: boolean }

interface Setting<T> { value: T; scope?: string }
interface Settings {
  subject: string; config: Setting<{ compatibilityLevel: string }>; mode: Setting<string>; policy: Setting<{ floor?: object }>;
  floors?: { scope: string }[]; permissions: string[];
}

interface GraphNode { subject: string; version: number; distance: number; deleted?: boolean }
interface Graph { nodes: GraphNode[]; edges: { from: number; to: number }[]; truncated?: boolean }

interface Difference { kind: "added" | "removed" | "changed" | "truncated"; path: string; aspect: string; name?: string; before?: string; after?: string }
interface Diff { from?: Schema; to: Schema; differences: Difference[] }

interface Edit {
  kind: string; operation: "created" | "updated" | "removed" | "softDeleted" | "restored";
  subject: string; version?: number; id?: number; erased?: boolean; summary: string; details?: string[];
}
interface Change { revision: number; time: string; actor: string; action: string; message: string; edits: Edit[]; omitted?: number }
interface Changes { changes: Change[]; cursor: number; more: boolean }
interface RefusedAttempt extends Content {
  time: string; firstTime: string; count: number; actor: string; client: string; errorCode: number; message: string; truncated?: boolean;
}

interface Example { json: unknown; seen?: unknown; rejection?: string }
interface Remark { message: string; line: number; example?: Example; advice?: string; breaks?: string; precaution?: boolean }
interface Fix { description: string; schema: string; safety: "safe" | "guess" | "revert" }
interface Route { upgrade: string; steps: { description: string; schema: string; note?: string }[] }
interface CheckReport {
  compatible: boolean; level?: string; existingVersion?: number; notes?: string[];
  findings: (Remark & { errorType: string })[]; warnings: (Remark & { id: string })[];
  fix?: Fix; remedy?: string; route?: Route;
}

interface TableFinding { version: number; message: string; advice: string }
interface Table {
  format: string; text: string; findings: TableFinding[]; warnings: TableFinding[]; notes?: string[];
  columns: { id: number; name: string; depth: number; type: string; required: boolean }[];
}

interface Decoded { id?: number; subject?: string; version?: number; schemaType: string; record: unknown }
