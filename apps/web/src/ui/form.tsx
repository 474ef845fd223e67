import type { ComponentProps, ReactNode } from 'react';

/** What was typed into a form, by the fields' names. */
export class Entries {
  private readonly data: FormData;

  constructor(form: HTMLFormElement) {
    this.data = new FormData(form);
  }

  all(name: string): string[] {
    return this.data.getAll(name).filter((value) => typeof value === 'string');
  }

  text(name: string): string {
    return this.all(name)[0]?.trim() ?? '';
  }

  optional(name: string): string | undefined {
    return this.text(name) || undefined;
  }

  /** Separated by commas or lines. */
  list(name: string): string[] {
    return this.text(name)
      .split(/[,\n]/)
      .map((item) => item.trim())
      .filter(Boolean);
  }
}

type FormProps = Omit<ComponentProps<'form'>, 'onSubmit'> & { onSend?: (entries: Entries) => void };

/** The browser never sends it. */
export function Form({ onSend, ...rest }: FormProps) {
  return (
    <form
      {...rest}
      onSubmit={(event) => {
        event.preventDefault();
        onSend?.(new Entries(event.currentTarget));
      }}
    />
  );
}

export function Field({ label, hint, children }: { label: string; hint?: string; children: ReactNode }) {
  return (
    <label className="field">
      <span>{label}</span>
      {children}
      {hint && <small>{hint}</small>}
    </label>
  );
}
