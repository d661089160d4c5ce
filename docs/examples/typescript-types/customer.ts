export interface Customer {
  /** How the customer likes to be addressed. */
  name: string;
  plan: "free" | "team";
  passwordHash: string;
}
