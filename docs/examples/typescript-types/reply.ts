import type { Customer } from "./customer.js";

export interface ReplyContext {
  customer: Omit<Customer, "passwordHash">;
  /** Oldest first. */
  messages: { author: string; text: string }[];
  tone?: string;
}
