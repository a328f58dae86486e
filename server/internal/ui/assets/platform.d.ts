// What only newer browsers have. The page works without either.

// Numbers keep their digits through these, however many they have.
interface JSON {
  rawJSON?(text: string): unknown;
  isRawJSON?(value: unknown): boolean;
  parse(text: string, reviver: (key: string, value: unknown, context?: { source?: string }) => unknown): unknown;
}

interface NavigateEvent extends Event {
  canIntercept: boolean; hashChange: boolean; destination: { url: string }; signal: AbortSignal;
  navigationType: "push" | "replace" | "reload" | "traverse";
  intercept(options: { focusReset: "manual"; handler: () => Promise<void> }): void;
}
interface Window { navigation?: { addEventListener(type: "navigate", listener: (event: NavigateEvent) => void): void } }
