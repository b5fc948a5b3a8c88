import type { Language } from './language.js';

export const spanish: Language = {
  common: `el, la, los, las, es, son, de, del, en, que, qué, por, para, con, una, está, se, y, cuál, dónde, valor, hay, archivo, defecto, pero, un, lo, al, existe, usa, este, proyecto, pude`,
  hasDecimalComma: true,
  numbers: `cero=0 uno=1 dos=2 tres=3 cuatro=4 cinco=5 seis=6 siete=7 ocho=8 nueve=9 diez=10 once=11 doce=12 trece=13
    catorce=14 quince=15 dieciséis=16 diecisiete=17 dieciocho=18 diecinueve=19 veinte=20 veinti=20 dós=2 trés=3 séis=6
    treinta=30 cuarenta=40 cincuenta=50 sesenta=60 setenta=70 ochenta=80 noventa=90 cien=100 ciento=100 cientos=100
    quinientos=500 setecientos=700 novecientos=900 mil=1000 millón=1e6 millones=1e6 medio=0.5 y=+ menos=- coma=.`,
  units: `milisegundos?=ms segundos?=s minutos?=min horas?=h días?=d semanas?=w`,
  cues: {
    not: `no, ni, nunca, tampoco, ningún, ningun[oa], sin, en (?:lugar|vez) del?, excepto, salvo, a diferencia del?`,
    notAfter: `no (?:es|son|se usa|existe|está|forma|cuenta), ya no, (?:es|está) (?:incorrect|obsolet)~, era`,
    notReally: `no s[oó]lo, no más de`,
    excludes: `exclu~, omit~, elimin~, s[oó]lo, indirect~`,
    past: `antes, anterior~, antigu~, era, originalmente`,
    now: `ahora, actual~, en realidad`,
    turn: `pero, sino, aunque, mientras, sin embargo, porque, así que`,
    and: `y, e, además de`,
    or: `o, u`,
    also: `también, además`,
    is: `es, son, vale, ser, sea, devuelve, usa, utiliza, se llama, (?:está|están|encuentra|define|definid[oa]|configura|configurad[oa]|establece) en, es de`,
    condition: `si, cuando, por ejemplo, otr[oa]s?`,
    guess: `quizás?, tal vez, puede que, puede ser, podría~, probablemente, posiblemente, suele~, normalmente, supongo`,
    givesUp: String.raw`no (?:\S+ ){0,3}?(?:determinar~|sé|saber|encontr~|encuentro|segur[oa]|confirmar|decir|identificar|localizar)`,
    looked: `revis[éa]~, busqué, buscado, miré, mirado, consulté`,
    correction: `espera(?=,), perdón, corrijo, corrección, mejor dicho, me equivoqué`,
    answer: `respuesta, en resumen`,
    absent: `no, ningún, ningun[oa], nada, carece, inexistente, elimin~`,
    position: `líneas?, paso, versión`,
    reversed: `(?:importad|llamad|usad)[oa] (?:por|desde)`,
    whole: `tal, existe, repositorio, proyecto, código, nada`,
    minor: `s[oó]lo, solamente`,
    label: `respuesta`,
  },
};

export const portuguese: Language = {
  common: `o, os, é, são, de, do, da, em, na, que, por, para, com, uma, um, não, está, se, e, qual, onde, valor, padrão, há, arquivo, fica, mas, as, ao, existe, usa, este, projeto`,
  hasDecimalComma: true,
  numbers: `zero=0 dois=2 duas=2 três=3 quatro=4 cinco=5 seis=6 sete=7 oito=8 nove=9 dez=10 onze=11 doze=12 treze=13
    catorze=14 quinze=15 dezesseis=16 dezessete=17 dezoito=18 dezenove=19 vinte=20 trinta=30 quarenta=40 cinquenta=50
    sessenta=60 setenta=70 oitenta=80 noventa=90 cem=100 cento=100 centos=100 duzentos=200 trezentos=300 quinhentos=500
    mil=1000 milhão=1e6 milhões=1e6 meio=0.5 e=+ menos=- vírgula=.`,
  units: `milissegundos?=ms dias?=d`,
  cues: {
    not: `não, nem, nunca, nenhuma?, sem, em vez d[eoa], ao invés d[eoa], exceto`,
    notAfter: `não (?:é|são|existe|está|faz|conta)`,
    notReally: `não (?:só|apenas)`,
    excludes: `apenas, só, somente, removid~, exclu~, indiret~`,
    past: `antes, anterior~, antig~, era, originalmente`,
    now: `agora, atual~, na verdade`,
    turn: `mas, porém, e sim, embora, enquanto, contudo`,
    and: `e, além de`,
    or: `ou`,
    also: `também`,
    is: `é, são, ser, vale, usa, utiliza, é de, retorna, (?:está|fica|definid[oa]|configurad[oa]) (?:em|no|na|como)`,
    condition: `se(?= ), quando, caso, por exemplo, outr[oa]s?`,
    guess: `talvez, pode ser, provavelmente, possivelmente, geralmente, costuma`,
    givesUp: String.raw`não (?:\S+ ){0,3}?(?:determinar|sei|encontr~|certeza|confirmar|dizer|identificar|localizar|achei)`,
    looked: `procurei, olhei, verifiquei, analisei`,
    correction: `correção, corrigindo, desculp~, aliás, ou melhor`,
    answer: `resposta`,
    absent: `não, nenhuma?, nada, inexistente, removid~`,
    position: `linhas?, versão`,
    reversed: `(?:importad|chamad|usad)[oa] (?:por|pel[oa])`,
    whole: `tal, existe, repositório, projeto, código, nada`,
    minor: `só, apenas`,
    label: `resposta`,
  },
};

export const french: Language = {
  common: `le, la, les, est, sont, de, des, du, dans, que, par, pour, avec, une, un, et, pas, il, ce, quel, quelle, où, valeur, fichier, on, utilise, plutôt, défaut, je, en, à, ou, mais, sur, qui`,
  hasDecimalComma: true,
  numbers: `zéro=0 deux=2 trois=3 quatre=4 cinq=5 six=6 sept=7 huit=8 neuf=9 dix=10 onze=11 douze=12 treize=13 quatorze=14
    quinze=15 seize=16 vingt=x20 vingts=x20 trente=30 quarante=40 cinquante=50 soixante=60 cent=100 cents=100 mille=1000
    million=1e6 millions=1e6 et=+ moins=- virgule=.`,
  units: `secondes?=s heures?=h jours?=d octets?=B ko=KB mo=MB go=GB`,
  cues: {
    not: `pas, non, ni, jamais, aucune?, sans, au lieu d[eu], plutôt que, sauf, contrairement à, n'est plus,
      plutôt qu, au lieu d`,
    notAfter: String.raw`n'(?:est|existe|en fait) (?:pas|plus), ne (?:sont|fait|compte) (?:pas|plus), est (?:faux|obsolète), était`,
    notReally: `non seulement, pas plus de`,
    excludes: `supprim~, seulement, uniquement`,
    past: `auparavant, avant, ancien~, était, autrefois`,
    now: `maintenant, désormais, actuel~, en réalité`,
    turn: `mais, tandis que, alors que, cependant, bien que, car, donc`,
    and: `et, ainsi que`,
    or: `ou`,
    also: `aussi, également`,
    is: `est, sont, vaut, être, est de, renvoie, retourne, utilise, s'appelle, s'agit de, (?:trouve|est|définie?|configurée?|fixée?) (?:dans|à|sur)`,
    condition: `si, lorsque, quand, par exemple, autres?`,
    guess: `peut-être, pourrait, probablement, sans doute, généralement, souvent, suppose`,
    givesUp: String.raw`(?:pas|impossible de) (?:\S+ ){0,3}?(?:déterminer|trouv~|sûre?|certaine?|confirmer|dire|identifier), ne (?:sais|trouve) pas, aucune idée`,
    looked: `regardé, cherché, consulté, examiné, parcouru, vérifié`,
    correction: `attendez, attends, pardon, je me corrige, je me suis trompée?, ou plutôt, en fait(?=,)`,
    answer: `réponse, en résumé`,
    absent: String.raw`pas, aucune?, rien, nulle part, n'\S+ plus, supprim~, inexistante?`,
    position: `lignes?, étape`,
    reversed: `(?:importé|appelé|utilisé)e? par`,
    whole: `tel, telle, existe, dépôt, projet, rien, nulle part`,
    minor: `ne fait que, seule?s?`,
    label: `réponse`,
  },
};

export const italian: Language = {
  common: `il, lo, gli, è, sono, di, della, nel, che, per, con, una, non, e, qual, dove, valore, predefinito`,
  hasDecimalComma: true,
  numbers: `zero=0 uno=1 due=2 tre=3 quattro=4 cinque=5 sei=6 sette=7 otto=8 nove=9 dieci=10 undici=11 dodici=12
    quindici=15 sedici=16 venti=20 trenta=30 quaranta=40 cinquanta=50 sessanta=60 settanta=70 ottanta=80 novanta=90
    cento=100 mille=1000 mila=1000 meno=-`,
  units: `second[oi]=s minut[oi]=min or[ae]=h giorn[oi]=d`,
  cues: {
    not: `non, né, senza, invece di, anziché, tranne`,
    notAfter: `non (?:è|sono|esiste)`,
    turn: `ma, bensì, però, mentre`,
    and: `e, ed`,
    or: `o, oppure`,
    is: `è, sono, è di, restituisce, (?:trova|definit[oa]) in`,
    guess: `forse, potrebbe, probabilmente`,
    givesUp: String.raw`non (?:\S+ ){0,3}?(?:determinar~|so|trov~|sicur[oa])`,
    looked: `cercato, guardato, controllato`,
    answer: `risposta`,
    absent: `non, nessun~`,
    position: `riga`,
    whole: `esiste, repository, progetto`,
    minor: `solo`,
    label: `risposta`,
  },
};
