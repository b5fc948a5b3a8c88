export const SIX_STEPS = ['preflight', 'sandbox', 'baseline', 'invokeAgent', 'grade', 'ledger'];

interface Event {
  activityTaskScheduledEventAttributes?: { activityType: { name: string } };
  markerRecordedEventAttributes?: { details: { data?: { payloads: [{ data: string }] } } };
}

/** The activities in a history that `temporal workflow show --output json` printed. */
export function stepsIn(history: string): { name: string; isLocal: boolean }[] {
  return (JSON.parse(history) as { events: Event[] }).events.flatMap((event) => {
    const scheduled = event.activityTaskScheduledEventAttributes;
    if (scheduled) return { name: scheduled.activityType.name, isLocal: false };

    const encoded = event.markerRecordedEventAttributes?.details.data?.payloads[0].data;
    if (encoded === undefined) return [];

    const marker = JSON.parse(Buffer.from(encoded, 'base64').toString()) as { activity_type: string };
    return { name: marker.activity_type, isLocal: true };
  });
}
