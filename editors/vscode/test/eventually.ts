import { setTimeout } from "node:timers/promises";

/** The longest wait for one thing. Only a failing test waits this long. */
export const PATIENCE_MS = 180_000;

/** For a wait inside `eventually`, after which the gesture is made again. */
export const ONE_TRY = { timeout: 15_000 };

const POLL_MS = 200;

/** Repeats an attempt until it passes. When patience runs out, its last error is the failure. */
export async function eventually(
  attempt: () => Promise<void>,
  patience = PATIENCE_MS,
): Promise<void> {
  const deadline = Date.now() + patience;
  for (;;) {
    try {
      await attempt();
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await setTimeout(POLL_MS);
  }
}
