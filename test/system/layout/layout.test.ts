import { describe, expect, test } from 'vitest';
import { layerGroup, layerValue, MismatchError, tag } from '../../../src/index.ts';
import { guid } from '../../support/folders.ts';
import { fillers, group, layoutOf, range, tags } from '../../support/layouts.ts';
import { simulate } from '../../support/worlds.ts';

const TURIAN = {
  groups: [
    {
      id: guid(0x100),
      name: 'Physics',
      default: guid(0x101),
      values: [
        { id: guid(0x101), name: 'Default' },
        { id: guid(0x102), name: 'Water', color: '#2773ff' },
      ],
    },
  ],
  tags: [
    { id: guid(0x200), name: 'Player' },
    { id: guid(1), name: 'Boss' },
  ],
  physics: null,
  rendering: null,
};
const TURIAN_FINGERPRINT = 'v2:834e8eddbc7d5dd5f39636a342f491301d8d71974b6d7986e5162795853d66ad';

const problemsOf = (...values) => {
  try {
    return layoutOf(...values) && [];
  } catch (error) {
    return error.message
      .split('\n  ')
      .slice(1)
      .map((line) => line.replaceAll(/\S+[\\/]assets[\\/]/g, ''));
  }
};

describe('interning and the fingerprint', () => {
  test("Turian's published vector comes out", () => {
    expect(layoutOf(TURIAN).fingerprint).toBe(TURIAN_FINGERPRINT);
  });

  test('groups take slots in list order, the default is index 0, and tags go by their lower-case text', () => {
    const { ids } = layoutOf({
      groups: [group(9, [0xc, 0xa, 0xb], { default: guid(0xb).toUpperCase() }), group(2, [3])],
      tags: [{ id: guid(0xf0).toUpperCase() }, ...tags(0xe0, 0x10)],
    });
    expect(ids.groups).toEqual([
      { id: guid(9), values: [0xb, 0xc, 0xa].map(guid) },
      { id: guid(2), values: [guid(3)] },
    ]);
    expect(ids.tags).toEqual([0x10, 0xe0, 0xf0].map(guid));
  });

  test('display data may repeat or change, and assets may move into files of any name, with no effect', () => {
    const assets = {
      'z/deep/ünï code.JSON': {
        id: guid(0x100),
        name: 'Same',
        default: guid(0x101),
        values: [guid(0x101), { id: guid(0x102), name: 'Same' }],
      },
      'a.json': { id: guid(0x101), name: 'Same', description: 'Anything', color: 'red' },
      'b.json': { id: guid(1) },
      'unlisted.json': { id: guid(0x777), name: 'Not part of the layout' },
      'other.json': [1, 2],
      '.hidden.json': 'not JSON',
    };
    const layout = layoutOf({ groups: [guid(0x100)], tags: [guid(1), { id: guid(0x200) }] }, assets);
    expect(layout.fingerprint).toBe(TURIAN_FINGERPRINT);
    expect(layout.tables.groups[0].values[0]).toMatchObject({ name: 'Same', color: 'red' });
  });

  test('every change to an index or a binding moves the fingerprint', () => {
    const [first, second] = [group(1, [2, 3, 4]), group(5, [6])];
    const manifests = [
      {},
      { groups: [first, second] },
      { groups: [second, first] },
      { groups: [group(1, [2, 4, 3]), second] },
      { groups: [{ ...first, default: guid(3) }, second] },
      { groups: [group(1, [2, 3]), second] },
      { groups: [first, second], tags: tags(7) },
      { groups: [first, second], physics: guid(1) },
      { groups: [first, second], physics: guid(5) },
      { groups: [first, second], rendering: guid(1) },
    ];
    expect(new Set(manifests.map((manifest) => layoutOf(manifest).fingerprint)).size).toBe(manifests.length);
  });

  test('a name such as "Physics" binds nothing', () => {
    expect(layoutOf(TURIAN).tables.physics).toBeNull();
  });

  test('a BOM, CRLF, comments and trailing commas change nothing', () => {
    const text = `\ufeff// Layers\r\n${JSON.stringify(TURIAN, null, '\t')
      .replaceAll('\n', '\r\n')
      .replace(/null\r\n}$/, 'null,}')}`;
    expect(layoutOf(text).fingerprint).toBe(TURIAN_FINGERPRINT);
  });

  test('a bound group past the first 16 gets a warning and a dense column', () => {
    const groups = [
      ...fillers(15),
      group(1, [2]),
      group(3, [4]),
      group(5, [6]),
      group(7, [8], { dense: true }),
    ];
    const { tables, warnings } = layoutOf({ groups, physics: guid(1), rendering: guid(3) });
    expect(warnings).toEqual([
      expect.stringContaining(`the rendering group ${guid(3)} is in slot 16, past the first 16`),
    ]);
    expect(tables.groups.slice(15).map(({ dense }) => dense)).toEqual([false, true, false, true]);
  });
});

describe('keys in code', () => {
  const Physics = layerGroup(guid(0x100), {
    name: 'Physics',
    values: { Water: guid(0x102), Default: guid(0x101) },
    default: 'Default',
  });
  const Team = layerGroup(guid(0x300), {
    values: { Red: guid(0x301), Blue: { id: guid(0x302), color: 'blue' } },
  });
  const [Player, Boss] = [tag(guid(0x200), { name: 'Player' }), tag(guid(1))];

  test('give the same layout as assets do', () => {
    expect(layoutOf(undefined, {}, (builder) => builder.tag(Player, Boss).group(Physics)).fingerprint).toBe(
      TURIAN_FINGERPRINT,
    );
  });

  test('follow the lists, in the order of builder calls; a key that is declared but not registered is left out', () => {
    const slotsOf = (manifest, register) => layoutOf(manifest, {}, register).ids.groups.map(({ id }) => id);
    expect(
      slotsOf({ groups: [group(9, [10])] }, (builder) => builder.group(Team).group(Physics).group(Team)),
    ).toEqual([9, 0x300, 0x100].map(guid));
    expect(slotsOf({ groups: [Physics.id] }, (builder) => builder.group(Team).group(Physics))).toEqual([
      Physics.id,
      Team.id,
    ]);
    expect(slotsOf({}, (builder) => builder.group(Team))).toEqual([Team.id]);
  });

  test("a module can add a value to another module's group", () => {
    const Green = layerValue(Team, guid(0x303));
    const { ids } = layoutOf(undefined, {}, (builder) =>
      builder
        .use((module) => module.value(Green))
        .group(Team)
        .physics(Team),
    );
    expect(ids).toMatchObject({ groups: [{ values: [0x301, 0x302, 0x303].map(guid) }], physics: Team.id });
  });

  test("a value's or tag's asset gives its display data, and leaves the rest", () => {
    const assets = {
      'blue.json': { id: guid(0x302), name: 'Navy' },
      'player.json': { id: Player.id, color: 'gold' },
    };
    const { tables } = layoutOf(undefined, assets, (builder) => builder.group(Team).tag(Player));
    expect(tables.groups[0].values[1]).toMatchObject({ name: 'Navy', color: 'blue' });
    expect(tables.tags).toMatchObject([{ name: 'Player', color: 'gold' }]);
  });

  test("a group's asset gives the whole manifest and the default, and a key that it leaves out gets a warning", () => {
    const asset = { id: Team.id, default: guid(0x309), values: [guid(0x302), { id: guid(0x309) }] };
    for (const [manifest, assets] of [
      [undefined, { 'team.json': asset }],
      [{ groups: [asset] }, {}],
    ]) {
      const { tables, ids, warnings } = layoutOf(manifest, assets, (builder) => builder.group(Team));
      expect(ids.groups).toEqual([{ id: Team.id, values: [guid(0x309), guid(0x302)] }]);
      expect(tables.groups[0].values[1].name).toBe('Blue');
      expect(warnings).toEqual([
        expect.stringMatching(/the value "Red" .* is declared in code, but .*json:\d+:\d+ leaves it out/),
      ]);
    }
  });

  test('an npm module ships groups and tags, whatever the order of imports', async () => {
    const module = (name, id) => ({
      [`node_modules/${name}/package.json`]: { name, type: 'module', exports: './index.js' },
      [`node_modules/${name}/index.js`]: `import { layerGroup, tag } from 'shoal';
        export const Group = layerGroup('${guid(id)}', { values: { Off: '${guid(id + 1)}', On: '${guid(id + 2)}' } });
        export const Mark = tag('${guid(id + 3)}');
        export const register = (builder) => builder.group(Group).tag(Mark);`,
    });
    const files = { ...module('audio', 0x10), ...module('stealth', 0x20) };
    const gameOf = (imports) => `${imports.map((name) => `import * as ${name} from '${name}';`).join('')}
      const thing = kind('thing', {}, { max: 1 });
      export default defineGame({
        kinds: [thing],
        layout: (builder) => builder.use(stealth.register).use(audio.register),
        onStart: (world) => void world.spawn(thing, {}, { layers: [audio.Group.values.On], tags: [stealth.Mark] }),
      });`;
    const [first, second] = await Promise.all(
      [
        ['audio', 'stealth'],
        ['stealth', 'audio'],
      ].map((order) => simulate(gameOf(order), { files })),
    );
    expect(first.dump().nodes).toMatchObject([{ layers: { [guid(0x10)]: guid(0x12) }, tags: [guid(0x23)] }]);
    expect(first.snapshot()).toEqual(second.snapshot());
  });

  test.each([
    [() => layerGroup('physics'), 'layerGroup() id: expected a GUID'],
    [() => layerGroup(guid(1), { values: { 2: guid(2) } }), 'expected names that are not whole numbers'],
    [
      () => layerGroup(guid(1), { values: { A: guid(2) }, default: 'B' }),
      'default: expected one of {A}, got "B"',
    ],
    [
      () => Physics.mask(Team.values.Red),
      `expected a value of the group ${Physics.id}, got the layerValue "Red"`,
    ],
    [
      () => layoutOf(undefined, {}, (builder) => builder.tag(Physics)),
      'builder.tag(): expected the result of tag(), got the layerGroup "Physics"',
    ],
  ])('a mistake is named: %#', (define, message) => {
    expect(define).toThrow(message);
  });
});

describe('an invalid manifest', () => {
  const at = (cause) => expect.stringMatching(new RegExp(`^\\S+\\.json:\\d+:\\d+: .*${cause}`));

  test.each([
    ['a nil GUID', { tags: tags(0) }, 'has the nil GUID'],
    [
      'a repeated tag',
      { tags: [...tags(0xa), { id: guid(0xa).toUpperCase() }] },
      'repeats the GUID of the tag at layers.json:3:5',
    ],
    [
      'a tag with the GUID of a value',
      { groups: [group(1, [2])], tags: tags(2) },
      'repeats the GUID of the value',
    ],
    ['a value twice in its group', { groups: [group(1, [2, 2])] }, 'repeats the GUID of the value'],
    [
      'a value in two groups',
      { groups: [group(1, [2]), group(3, [4, 2])] },
      `is in two groups: ${guid(1)} and ${guid(3)}`,
    ],
    [
      'a default outside the manifest',
      { groups: [group(1, [2], { default: guid(9) })] },
      'is not among its values',
    ],
    [
      'no default',
      { groups: [group(1, [2], { default: undefined })] },
      '"default": expected a GUID .*, got nothing',
    ],
    ['too many values', { groups: [group(1, range(2, 257))] }, 'has 257 values, and must have 1 to 256'],
    ['too many tags', { tags: tags(...range(1, 65_537)) }, 'there are 65537, and the limit is 65536'],
    [
      'a binding to no group',
      { tags: tags(5), rendering: guid(5) },
      'rendering is bound to .*, which is not a registered group',
    ],
    [
      'a GUID with no asset',
      { tags: [guid(5)] },
      `no file in assets/ and no registered key has the GUID ${guid(5)}`,
    ],
    ['a misspelt key', { tag: [] }, '"tag" is not known here'],
    ['a name where a GUID belongs', { physics: 'Physics' }, '"physics": expected a GUID .*, got "Physics"'],
    ['a list that is not one', { groups: {} }, '"groups": expected array'],
    ['broken JSON', '{\n  "tags": [}', 'not valid JSON: '],
    ['a key given twice', '{"tags": [], "tags": []}', '"tags" is given twice'],
  ])('is refused for %s', (_, manifest, cause) => {
    expect(problemsOf(manifest)).toEqual([at(cause)]);
  });

  test('is refused for a group without values', () => {
    expect(problemsOf({ groups: [group(1, [])] })).toContainEqual(at('has 0 values'));
  });

  test('lists every problem at once, each with its file', () => {
    const assets = {
      'water.json': group(1, [2, 0], { default: guid(8) }),
      'one.json': { id: guid(6) },
      'copy.json': { id: guid(6) },
      'torn.json': '{',
    };
    const problems = problemsOf({ groups: [guid(1), group(3, [2])], tags: [7], physics: guid(9) }, assets);
    expect(problems.map((line) => line.replace(/:\d+:\d+.*/, '')).sort()).toEqual([
      'layers.json',
      'layers.json',
      'layers.json',
      'one.json',
      'torn.json',
      'water.json',
      'water.json',
    ]);
  });

  test('is refused for mistakes between code and assets', () => {
    const Team = layerGroup(guid(1), { values: { Red: guid(2) } });
    const Other = layerGroup(guid(3), { values: { Only: guid(4) } });
    expect(problemsOf(undefined, {}, (builder) => builder.tag(tag(guid(5)), tag(guid(5))))[0]).toMatch(
      /game\.ts: .* repeats the GUID/,
    );
    expect(problemsOf(undefined, {}, (builder) => builder.value(layerValue(Team, guid(6))))).toEqual([
      expect.stringContaining('which is not registered'),
    ]);
    expect(problemsOf(undefined, {}, (builder) => builder.rendering(Team))).toEqual([
      expect.stringContaining('not a registered group'),
    ]);
    expect(
      problemsOf({ groups: [group(1, [7]), group(8, [2])] }, {}, (builder) => builder.group(Team)),
    ).toEqual([at('is in two groups')]);
    expect(
      problemsOf({ physics: Team.id }, {}, (builder) => builder.group(Team).group(Other).physics(Other)),
    ).toEqual([expect.stringMatching(/physics is bound to .*, and at layers.json/)]);
  });

  test('is named as such if it is not UTF-8, or is from a later format', () => {
    expect(problemsOf(Buffer.from('\ufeff{}', 'utf16le'))).toEqual([
      'layers.json: it is not UTF-8 text; save it as UTF-8',
    ]);
    expect(() => layoutOf({ version: 2 })).toThrow(MismatchError);
  });
});
