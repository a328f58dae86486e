// The types that the views share.

interface SubjectPage {
  /** As the address has it, which may be an alias. */
  subject: string;
  versions: { number: number; deleted: boolean }[];
  settings: Settings;
  /** The version that the address names, if there is one. */
  schema?: Schema;
}
interface VersionPage extends SubjectPage { schema: Schema }
interface Tab { group: string; view: string; label: string; render(page: SubjectPage): Promise<Child> | Child }

/** What an element can hold. Text always becomes a text node. */
type Child = Node | string | number | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | undefined>;
type Query = Record<string, string | number | boolean | string[] | null | undefined>;
type Tone = "good" | "bad" | "warn" | "tag" | "plain";
