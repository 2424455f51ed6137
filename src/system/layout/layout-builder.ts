import type { Guid } from '../../../protocol/guid.ts';
import { checkDeclared, checkOptions } from '../../data/definition-check.ts';
import { type GroupKey, idOf, type TagKey, type ValueKey } from '../../data/layers/keys.ts';

/** What a game's code registered, in call order. */
export interface Registrations {
  readonly groups: { readonly key: GroupKey; readonly dense: boolean }[];
  readonly values: ValueKey[];
  readonly tags: TagKey[];
  readonly physics: GroupKey[];
  readonly rendering: GroupKey[];
  readonly ignoreCollisions: Guid[][];
}

/** Registers keys. A module ships its own by exporting a function that takes the builder. */
export class LayoutBuilder {
  readonly #registered: Registrations;

  private constructor(registered: Registrations) {
    this.#registered = registered;
  }

  static collect(register?: (builder: LayoutBuilder) => void): Registrations {
    const registered: Registrations = {
      groups: [],
      values: [],
      tags: [],
      physics: [],
      rendering: [],
      ignoreCollisions: [],
    };
    register?.(new LayoutBuilder(registered));
    return registered;
  }

  /** `dense` gives a group past the first 16 a byte a node too. Registering a key again changes nothing else. */
  group(key: GroupKey, options: { readonly dense?: boolean } = {}): this {
    checkDeclared('builder.group()', key, 'layerGroup');
    checkOptions('builder.group()', options, ['dense']);
    this.#registered.groups.push({ key, dense: options.dense === true });
    return this;
  }

  /** Appends values to their groups' manifests. */
  value(...keys: ValueKey[]): this {
    for (const key of keys) checkDeclared('builder.value()', key, 'layerValue');
    this.#registered.values.push(...keys);
    return this;
  }

  tag(...keys: TagKey[]): this {
    for (const key of keys) {
      checkDeclared('builder.tag()', key, 'tag');
      this.#registered.tags.push(key);
    }
    return this;
  }

  physics(key: GroupKey): this {
    checkDeclared('builder.physics()', key, 'layerGroup');
    this.#registered.physics.push(key);
    return this;
  }

  /** Two values of the physics group, or one twice, whose nodes make no contacts and slide through each other. */
  ignoreCollisions<G extends Guid>(first: ValueKey<G> | Guid, second: ValueKey<NoInfer<G>> | Guid): this {
    this.#registered.ignoreCollisions.push(
      [first, second].map((key) => idOf('builder.ignoreCollisions()', key, 'layerValue')),
    );
    return this;
  }

  /** The group whose masks decide what each client is sent. */
  rendering(key: GroupKey): this {
    checkDeclared('builder.rendering()', key, 'layerGroup');
    this.#registered.rendering.push(key);
    return this;
  }

  use(register: (builder: LayoutBuilder) => void): this {
    register(this);
    return this;
  }
}
