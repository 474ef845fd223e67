import type { Service } from '@holdpoint/catalogue';
import { indented } from './regions';

const asked = (command: string) => `holdpoint.service.${command}`;

function publishedBy({ name, asks = [], publishes = [], consumesEvents, servesApi }: Service): string[] {
  const ofConsumer = [
    asked('gate-service.park-events'),
    '$JS.API.STREAM.NAMES',
    ...['CREATE', 'INFO', 'MSG.NEXT'].map((verb) => `$JS.API.CONSUMER.${verb}.*.${name}`),
    `$JS.ACK.*.${name}.*.*.*.*.*`,
    `$JS.ACK.*.*.*.${name}.*.*.*.*.>`,
  ];
  // Its answers, to services and to runners. With allow_responses a runner could aim one at any subject.
  const answers = servesApi ? ['_INBOX.>', '_R_.>'] : [];
  return [...asks.map(asked), ...answers, ...publishes, ...(consumesEvents ? ofConsumer : [])];
}

const heardBy = (service: Service): string[] => [
  ...(publishedBy(service).length > 0 ? [`_INBOX.${service.name}.>`] : []),
  ...(service.servesApi ? [asked(`${service.name}.>`), 'holdpoint.v1.*.*.*'] : [asked(`${service.name}.*`)]),
  ...(service.consumesEvents || service.servesApi ? [asked('bus.new-stream')] : []),
];

const block = (open: string, lines: string[], close = '}') => [open, ...indented(lines), close];

const allowed = (verb: string, subjects: string[]) =>
  subjects.length === 0
    ? [`${verb}: { allow: [] }`]
    : block(
        `${verb}: {`,
        block(
          'allow: [',
          subjects.map((subject) => `"${subject}"`),
          ']',
        ),
      );

/** The service's user in the broker's configuration. */
export const natsUser = (service: Service): string[] =>
  block('{', [
    `user: ${service.name}`,
    `password: $${service.name.toUpperCase().replaceAll('-', '_')}_PASSWORD`,
    ...block('permissions: {', [
      ...allowed('publish', publishedBy(service)),
      ...allowed('subscribe', heardBy(service)),
      ...(service.servesApi ? [] : ['allow_responses: true']),
    ]),
  ]);
