import { execFile } from "node:child_process";
import * as path from "node:path";
import { promisify } from "node:util";

import * as vscode from "vscode";
import {
  ExecuteCommandRequest,
  LanguageClient,
  type Middleware,
  RevealOutputChannelOn,
  State,
} from "vscode-languageclient/node";

import { isDotenv } from "./dotenv";
import type { Commands } from "./protocol";

type ServerState = "starting" | "running" | "stopped";

export const PATH_SETTING = "prompt-lsp.server.path";
const PROBE_TIMEOUT_MS = 20_000;
const STATES: Record<State, ServerState> = {
  [State.Starting]: "starting",
  [State.Running]: "running",
  [State.Stopped]: "stopped",
};

const WITHOUT_DOTENV: Middleware = {
  didOpen: (document, send) => (isDotenv(document) ? Promise.resolve() : send(document)),
  didChange: (event, send) => (isDotenv(event.document) ? Promise.resolve() : send(event)),
  didSave: (document, send) => (isDotenv(document) ? Promise.resolve() : send(document)),
  didClose: (document, send) => (isDotenv(document) ? Promise.resolve() : send(document)),
};

/** The server's process and the client that talks to it. */
export class Server {
  state: ServerState = "starting";
  /** Why the last start failed. */
  failure: string | undefined;
  private readonly stateChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeState = this.stateChanged.event;
  private current: LanguageClient | undefined;
  /** Starts and stops wait for each other, so that there are never two processes. */
  private queue = Promise.resolve();

  constructor(
    private readonly extensionPath: string,
    private readonly log: vscode.OutputChannel,
    private readonly prepare: (client: LanguageClient) => void,
  ) {}

  get client(): LanguageClient | undefined {
    return this.state === "running" ? this.current : undefined;
  }

  /** Gives `null` if the server does not claim the file or does not run. */
  async execute<Name extends keyof Commands>(
    command: Name,
    argument: Commands[Name]["argument"],
  ): Promise<Commands[Name]["answer"] | null> {
    const params = { command, arguments: [argument] };
    const answer: unknown = await this.client?.sendRequest(ExecuteCommandRequest.type, params);
    return answer ?? null;
  }

  restart(): Promise<void> {
    void this.stop();
    return (this.queue = this.queue.then(() => this.launch()));
  }

  stop(): Promise<void> {
    return (this.queue = this.queue.then(async () => {
      const client = this.current;
      this.current = undefined;
      this.failure = undefined;
      this.setState("starting");
      if (!client?.isRunning()) return;
      await client.dispose().catch((error: unknown) => {
        this.log.appendLine(`The server did not stop cleanly: ${describe(error)}`);
      });
    }));
  }

  private async launch(): Promise<void> {
    const command = this.command();
    // Outside the workspace, so that a bare or relative name cannot find a program in it.
    const options = { cwd: this.extensionPath };
    try {
      // The client's own reports of a missing program name neither the cause nor a remedy.
      const probe = { ...options, timeout: PROBE_TIMEOUT_MS };
      const version = (await promisify(execFile)(command, ["--version"], probe)).stdout.trim();
      if (!version.startsWith("prompt-lsp ")) throw new Error("it is not prompt-lsp");
      this.log.appendLine(`Starting ${version} from ${command}`);

      // With no document selector, the client leaves all registration to `Providers`.
      const client = new LanguageClient(
        "prompt-lsp",
        "Prompt LSP",
        { command, args: ["--stdio"], options },
        {
          outputChannel: this.log,
          revealOutputChannelOn: RevealOutputChannelOn.Never,
          middleware: WITHOUT_DOTENV,
          initializationOptions: { suggestCommand: "editor.action.triggerSuggest" },
        },
      );
      this.current = client;
      this.prepare(client);
      client.onDidChangeState(({ newState }) => {
        if (this.current === client) this.setState(STATES[newState]);
      });
      await client.start();
    } catch (error) {
      this.failure = `Cannot start ${command}: ${describe(error)}.`;
      this.log.appendLine(this.failure);
      this.setState("stopped");
    }
  }

  private command(): string {
    const configured = vscode.workspace.getConfiguration().get<string>(PATH_SETTING)?.trim();
    if (!configured) {
      const name = process.platform === "win32" ? "prompt-lsp.exe" : "prompt-lsp";
      return path.join(this.extensionPath, "bin", name);
    }
    const folder = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0] : undefined;
    const isBareName = path.basename(configured) === configured;
    return folder && !isBareName ? path.resolve(folder.uri.fsPath, configured) : configured;
  }

  private setState(state: ServerState): void {
    this.state = state;
    this.stateChanged.fire();
  }
}

export function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const code = "code" in error ? error.code : undefined;
  if (code === "ENOENT") return "there is no such program";
  if (code === "EACCES") return "it is not executable";
  return error.message.trim();
}
