import type { Language } from './language.js';

export const german: Language = {
  common: `der, in, oder, aber, kein~, auch, nur, zu, sich, bei, die, das, den, dem, ist, sind, und, nicht, von, mit, für, ein, eine, wird, auf, im, es, ich, wo, welche, wert, beträgt`,
  hasDecimalComma: true,
  numbers: `null=0 eins=1 ein=+1 zwei=2 drei=3 vier=4 fünf=5 sechs=6 sieben=7 acht=8 neun=9 zehn=10 elf=11 zwölf=12
    sechzehn=16 siebzehn=17 zwanzig=20 dreißig=30 vierzig=40 fünfzig=50 sechzig=60 siebzig=70 achtzig=80 neunzig=90
    hundert=100 tausend=1000 million=1e6 millionen=1e6 halbe=0.5 und=+ mal=+ minus=- komma=.`,
  units: `sekunden?=s minuten?=min stunden?=h tag(?:en?)?=d wochen?=w prozent=%`,
  cues: {
    not: `nicht, kein~, nie, niemals, weder, ohne, statt, anstatt, anstelle, außer, im gegensatz zu`,
    notAfter: String.raw`(?:ist|sind|wird|gehört|zählt|existiert) (?:\S+ ){0,2}?(?:nicht|falsch|veraltet), nicht(?= *$| mehr), war,
      (?:dagegen|hingegen|aber) nicht`,
    notReally: `nicht nur, nicht mehr als`,
    excludes: `entfernt, ausgenommen, nur, indirekt~`,
    past: `früher~, vorher, zuvor, ursprünglich, alte[nrs]?, ehemals`,
    now: `jetzt, aktuell~, inzwischen, tatsächlich, heute`,
    turn: `aber, sondern, jedoch, während, obwohl, weil, doch`,
    and: `und, sowie`,
    or: `oder`,
    also: `auch, außerdem, zusätzlich`,
    is: String.raw`ist, sind, beträgt, lautet, heißt, liegt bei, wert, standardmäßig, (?:liegt|steht|sich|wird|ist) (?:in|auf|unter), verwendet, liefert`,
    isAfter: `gesetzt, definiert, konfiguriert, zurück, implementiert`,
    condition: String.raw`wenn, falls, zum beispiel, z\. ?b\.?, andere~`,
    guess: `vielleicht, möglicherweise, vermutlich, wahrscheinlich, könnte~, eventuell, üblich~, typisch~, normalerweise`,
    givesUp: String.raw`nicht (?:\S+ ){0,3}?(?:ermitteln|feststellen|bestimmen|finden|gefunden|sagen|sicher|bestätigen|herausfinden), weiß (?:\S+ ){0,2}?nicht, keine ahnung, unklar`,
    looked: `angesehen, angeschaut, gesucht, durchsucht, geprüft, nachgesehen, geschaut`,
    correction: `moment(?=[,:]), warte(?=,), korrektur, entschuldigung, ich korrigiere`,
    answer: `antwort, fazit, kurz gesagt`,
    absent: `nicht, kein~, nichts, nirgend~, weder, entfernt, fehlt`,
    position: `zeilen?, schritt`,
    reversed: `wird von`,
    whole: `solche~, existiert, gibt, projekt, repo~, nichts, nirgend~`,
    minor: `(?:ist )?(?:nur|lediglich)`,
    label: `antwort`,
  },
};
