import * as vscode from "vscode";

import type { Files } from "./files";
import type { Server } from "./server";

const STORAGE_KEY = "chosenSamples";

/** The server holds the choice of sample. This keeps it across restarts and reloads. */
export class Samples implements vscode.Disposable {
  private readonly subscription: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly files: Files,
    private readonly storage: vscode.Memento,
  ) {
    this.subscription = server.onDidChangeState(async () => {
      if (server.state === "running") await this.send(this.stored());
    });
  }

  dispose(): void {
    this.subscription.dispose();
  }

  async choose(sample: string): Promise<void> {
    const choices = [...this.stored().filter((name) => name !== sample), sample];
    await Promise.all([this.storage.update(STORAGE_KEY, choices), this.send([sample])]);
  }

  /** The earliest choice first. */
  private stored(): string[] {
    return this.storage.get<string[]>(STORAGE_KEY, []);
  }

  private async send(samples: string[]): Promise<void> {
    await Promise.all(
      samples.map((sample) => this.server.execute("prompt-lsp.chooseSample", { sample })),
    );
    await this.files.refresh();
  }
}
