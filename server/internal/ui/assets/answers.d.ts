// The answers of the API, as far as the page reads them.

interface Format { schemaType: string; title: string; starter: string }

interface Reference { name: string; subject: string; version: number }
interface Metadata { properties?: Record<string, string>; tags?: Record<string, string[]>; sensitive?: string[] }
interface Rule {
  name: string; kind?: string; mode?: string; type?: string; expr?: string; doc?: string; tags?: string[];
  params?: Record<string, string>; onSuccess?: string; onFailure?: string; disabled: boolean;
}
interface RuleSet { migrationRules?: Rule[]; domainRules?: Rule[]; encodingRules?: Rule[]; enableAt?: string }
interface Content { schemaType: string; schema: string; references?: Reference[]; metadata?: Metadata; ruleSet?: RuleSet }
interface Schema extends Content { subject: string; version: number; id: number; guid: string; ts: number; deleted: boolean }

interface Match { path: string; field?: string; tags?: string[]; unresolved?: boolean }
interface Hit { subject: string; version: number; id: number; schemaType: string; time: string; deleted?: boolean; matches?: Match[] }
interface Gap { subject: string; version: number; reason: string }
interface SearchPage { hits: Hit[]; cursor: string; cursorVersion?: number; more: boolean; searched: number; gaps?: Gap[] }

interface Attribute { name: string; value?: string }
interface Documented { name: string; doc?: string; tags?: string[]; attributes?: Attribute[] }
interface Members { records?: number[]; symbols?: string[]; moreSymbols?: number }
interface Field extends Documented, Members { type: string; number?: number; optional?: boolean; default?: string; aliases?: string[]; oneof?: string }
interface RecordType extends Documented { imported?: boolean; fields: Field[] }
interface EnumType extends Documented { values: (Documented & { number?: number })[] }
interface Fields { root: string; members: Members; records: RecordType[]; enums?: EnumType[]; attributes?: Attribute[]; truncated?: boolean }

interface Config {
  compatibilityLevel: string; alias?: string; aliasForDeks?: string;
  defaultMetadata?: Metadata; overrideMetadata?: Metadata; defaultRuleSet?: RuleSet; overrideRuleSet?: RuleSet;
}
interface Policy { refuse?: string[]; tables?: string[]; notice?: string; floor?: object }
interface Setting<T> { value: T; scope?: string }
interface Settings {
  subject: string; config: Setting<Config>; defaultLevel?: boolean; shadowed?: Setting<Config>;
  mode: Setting<string>; policy: Setting<Policy>; floors?: { scope: string }[];
  permissions: string[]; latestVersion?: number; sensitive?: string[]; digest: string;
}

interface Original { kept: boolean; text: string; path?: string; language?: string; normalize?: boolean; imports?: { path: string; text: string }[] }

interface UsageClient { kind: string; name?: string; userAgent?: string; lastSeen: string; shared?: boolean; onlyRegistered?: boolean }
interface UsageDay { date: string; producers: number; consumers: number; fetchers: number }
interface VersionUsage {
  version: number; deleted?: boolean; watchedSince: string; lastSeen?: string; count: number; unlisted?: number;
  producers: UsageClient[]; consumers: UsageClient[]; fetchers: UsageClient[]; days: UsageDay[];
}
interface Watch { since: string; off?: boolean }
interface SubjectUsage extends Watch { subject: string; versions: VersionUsage[] }
interface UsagePage extends Watch { subjects: SubjectUsage[]; undecided?: number; next?: string }

interface Retained {
  version: number; cluster: string; topic: string; part: string; records: number; atMost?: boolean;
  groups?: string[]; moreGroups?: boolean; groupsUnknown?: boolean; scanned: string;
}
interface Retention { topics: Retained[]; scanned: number; oldest?: string; gaps?: string[] }
interface DeclaredConsumer { subject: string; name: string; owner: string; contact?: string; version?: number; declared: string; expires?: string }
interface User { role: "declared" | "producer" | "consumer" | "fetcher" | "topic"; name: string; version?: number; time: string; contact?: string }
interface DeprecatedUse {
  subject: string; version?: number; field?: string; sunset?: string; message?: string; users: User[]; unchecked?: boolean; unseen: string[];
}

interface Referrer { subject: string; latestVersion?: number; versions: { version: number; uses: number; deleted?: boolean }[] }
interface ReferrerList { count: number; referrers: Referrer[] }
interface GraphNode { subject: string; distance: number; deleted?: boolean }
interface Graph { nodes: GraphNode[]; edges: { from: number; to: number }[]; truncated?: boolean }

interface Difference {
  kind: "added" | "removed" | "changed" | "truncated"; path: string; aspect: string; name?: string; number?: number;
  before?: string; after?: string; within?: string; alsoAt?: string[]; morePaths?: boolean;
}
interface Diff { from?: Schema; to: Schema; differences: Difference[]; notes?: string[] }

interface Edit {
  kind: string; operation: "created" | "updated" | "removed" | "softDeleted" | "restored";
  subject: string; version?: number; id?: number; erased?: boolean; summary: string; details?: string[];
}
interface Change {
  revision: number; time: string; actor: string; action: string; message: string; edits: Edit[]; omitted?: number;
  undoStatus?: { allowed?: boolean; undoneBy?: number };
}
interface Changes { changes: Change[]; cursor: number; more: boolean }
interface RefusedAttempt extends Content {
  id: string; subject: string; time: string; count: number; actor: string; client: string; errorCode: number; message: string; truncated?: boolean;
}
interface RefusalList { since: string; refusals: RefusedAttempt[] }

interface Example { json: unknown; type?: string; seen?: unknown; rejection?: string }
interface Remark { message: string; line: number; example?: Example; advice?: string; breaks?: string; precaution?: boolean }
interface Fix { description: string; schema: string; safety: "safe" | "guess" | "revert" }
interface Route { upgrade: string; steps: { description: string; schema: string; note?: string }[] }
interface CheckReport {
  compatible: boolean; mayForce?: boolean; level?: string; existingVersion?: number; notes?: string[];
  findings: (Remark & { errorType: string })[]; warnings: (Remark & { id: string })[];
  fix?: Fix; alternatives?: Fix[]; remedy?: string; route?: Route;
}

interface TableFormat { name: string; as: string[] }
interface TableFinding { version: number; message: string; advice: string }
interface Table {
  format: string; text: string; findings: TableFinding[]; warnings: TableFinding[]; notes?: string[];
  columns: { id: number; name: string; depth: number; type: string; required: boolean }[];
}

interface Decoded {
  id?: number; guid?: string; subject?: string; version?: number; schemaType: string;
  record: unknown; recordType?: string; branches?: Record<string, string>; notes?: string[];
}
